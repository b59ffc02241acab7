#pragma once

#include <string>
#include <string_view>

namespace bidgate::text {

std::string base64_encode(std::string_view bytes);

// Skips white space. Throws InputError, without quoting the text, if it is not base64.
std::string base64_decode(std::string_view text);

}  // namespace bidgate::text
