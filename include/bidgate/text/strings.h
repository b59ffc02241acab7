#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace bidgate::text {

// Someone else's text, made safe for one line of a log or a terminal. Control characters, marks
// that reorder text and invalid UTF-8 become escapes such as \x1b. Past `max_bytes` it ends in
// "...".
std::string printable(std::string_view text, std::size_t max_bytes = 2000);

// printable(), short and in double quotes, for an error message.
std::string in_quotes(std::string_view text);

// One word for a shell, whatever is in it.
std::string shell_quoted(std::string_view word);
// The same, but plain words stay as they are.
std::string shell_word(std::string_view word);

bool is_utf8(std::string_view text);

// Of ASCII letters only.
std::string lower(std::string_view text);

// As the provider spells it. Bech32 has an upper-case spelling too, which must not slip past a
// list.
std::string normal_address(std::string_view address);

// Without spaces, tabs and line ends at either end.
std::string_view trim(std::string_view text);

std::string_view without_byte_order_mark(std::string_view text);

// A token as someone saved or typed it, without what an editor adds. It goes into a header, where
// a line break would start another, so anything but printable ASCII throws `complaint`.
enum class Spaces : bool { Refused, Allowed };
std::string token_in(std::string_view saved, const std::string& complaint,
                     Spaces spaces = Spaces::Refused);

// Empty parts are kept.
std::vector<std::string_view> split(std::string_view text, char separator);

}  // namespace bidgate::text
