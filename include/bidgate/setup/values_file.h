#pragma once

// The key `bidpricescript` in an admin's file of Helm values. The file holds the wallet's key, so
// no message quotes it.

#include <string>
#include <string_view>

#include "bidgate/config/import.h"

namespace bidgate::setup {

using config::kScriptKey;

// Empty if there is none. Throws InputError if the text is not a YAML map.
std::string script_value_in(std::string_view yaml);

// The same text but for that value, which is base64. Throws InputError if the file's layout does
// not allow it.
std::string with_script_value(std::string_view yaml, std::string_view value);

// In one step, through any symlink, and keeping the owner and the mode. Throws InputError.
void replace_file(const std::string& path, std::string_view text);

}  // namespace bidgate::setup
