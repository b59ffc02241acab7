#pragma once

// Amounts to be typed into an SDL. Akash's converters read them back exactly.

#include <cstdint>
#include <string>

namespace bidgate {

// "16", "0.5" or "1001m".
std::string sdl_cpus(std::int64_t millis);

// In the largest unit that divides it: "2Ti", "1031680Mi" or "1500M".
std::string sdl_size(std::int64_t bytes);

}  // namespace bidgate
