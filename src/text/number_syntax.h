#pragma once

#include <string_view>

namespace bidgate::text {

// How many characters at the start spell a decimal number, such as "-1.5e3", ".5" or "010".
std::size_t number_length(std::string_view text);

// JSON is stricter: it has no ".5", "5.", "+5" or "010".
bool is_json_number(std::string_view text);

}  // namespace bidgate::text
