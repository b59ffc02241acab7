#pragma once

#include <chrono>

#include "bidgate/model/time.h"

namespace bidgate::daemon {

// For a hook to start and reach us, or to exit and have the provider drop its order.
inline constexpr Duration kHookTime = std::chrono::milliseconds(100);

}  // namespace bidgate::daemon
