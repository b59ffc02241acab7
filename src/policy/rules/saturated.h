#pragma once

#include <algorithm>
#include <cstdint>

#include "bidgate/model/decimal.h"

namespace bidgate::policy {

// Cut to more than any cluster has, and to little enough that a few can be added.
inline std::int64_t saturated(Int128 amount) {
  return static_cast<std::int64_t>(std::min(amount, Int128{1} << 61));
}

}  // namespace bidgate::policy
