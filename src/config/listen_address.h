#pragma once

#include <string_view>

#include "bidgate/config/config.h"

namespace bidgate::config {

// "127.0.0.1:8480", "localhost:8480", "[::1]:8480", or ":8480" for every IPv4 address.
ListenAddress parse_listen_address(std::string_view text);

}  // namespace bidgate::config
