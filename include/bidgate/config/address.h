#pragma once

#include <string>
#include <string_view>

namespace bidgate::config {

// An account's address, as the chain's events spell it. Its checksum is not checked, so that a
// short stand-in will do. The InputError does not quote the text, which may be a wallet's key.
std::string parse_account(std::string_view text);

}  // namespace bidgate::config
