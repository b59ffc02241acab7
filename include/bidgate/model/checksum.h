#pragma once

#include <cstdint>
#include <string_view>

namespace bidgate {

// For names that need only be told apart. Journals hold these, so it must stay CRC-32.
std::uint32_t checksum(std::string_view name);

}  // namespace bidgate
