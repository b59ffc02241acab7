#pragma once

// Signs that a file's text is only the start of what was meant, going by the text it had before.

#include <string_view>

namespace bidgate::config {

// It lacks the final newline or the last key that it had. People's edits do that too.
bool lost_its_end(std::string_view text, std::string_view before);

// It ends with no newline in "h100: 13", where it had "h100: 1350" or "h100: 950", and a newline.
bool breaks_off_in_a_word(std::string_view text, std::string_view before);

}  // namespace bidgate::config
