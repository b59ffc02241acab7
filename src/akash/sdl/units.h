#pragma once

// An SDL's amounts, which are neither Kubernetes' quantities nor the config's. A spelling counts
// if either of Akash's converters takes it. Each function throws InputError.

#include <cstdint>
#include <string>
#include <string_view>

namespace bidgate::akash::sdl {

// "0.5", "500m" or "2".
std::int64_t parse_cpu_millis(std::string_view text);

// "Ki" to "Ei", in any case, are binary. Any other unit is decimal, and none means bytes.
std::int64_t parse_size(std::string_view text);

// Whether the unit is one like "GiB", which looks binary and is not.
bool only_looks_binary(std::string_view size);

// A card's memory as the nodes' labels spell it: "80Gi".
std::string parse_gpu_ram(std::string_view text);

// "2" or "2.0".
std::int64_t parse_whole(std::string_view text);

}  // namespace bidgate::akash::sdl
