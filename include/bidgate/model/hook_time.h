#pragma once

#include <chrono>

#include "bidgate/model/time.h"

namespace bidgate {

// For a hook to start and reach us, or to exit and have the provider drop its order.
inline constexpr Duration kHookTime = std::chrono::milliseconds(100);
// No longer than this does an order that the provider lists take to reach us.
inline constexpr Duration kOnItsWayToTheHook = std::chrono::milliseconds(250);

}  // namespace bidgate
