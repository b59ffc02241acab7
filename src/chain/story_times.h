#pragma once

#include <chrono>
#include <optional>

#include "bidgate/model/chain.h"

namespace bidgate::chain {

inline constexpr Duration kBlockPeriod = std::chrono::seconds(6);
// A provider that is running asks its hook within this long of an order's block.
inline constexpr Duration kCallsCome = std::chrono::minutes(2);

// When it stopped taking bids.
inline std::optional<Time> ended(const OrderStory& story) {
  return story.lease ? story.lease->started : story.closed;
}

}  // namespace bidgate::chain
