#pragma once

#include <chrono>

namespace bidgate {

using Duration = std::chrono::microseconds;

// Time since the Unix epoch. State never reads a clock: callers pass this in, and never let it
// run backwards.
using Time = std::chrono::time_point<std::chrono::system_clock, Duration>;

}  // namespace bidgate
