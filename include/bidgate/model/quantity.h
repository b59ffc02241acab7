#pragma once

#include <cstdint>
#include <string_view>

namespace bidgate {

// Kubernetes quantities, such as "500m", "32Gi" or "1e3", rounded up as Kubernetes does.
// A result past 64 bits becomes the largest value. Bad or negative text throws InputError.
std::int64_t parse_quantity(std::string_view text);
std::int64_t parse_quantity_millis(std::string_view text);

}  // namespace bidgate
