#pragma once

#include <optional>
#include <vector>

#include "sale.h"

namespace bidgate::reports {

// With fewer, one owner could set a quartile or the best price.
inline constexpr std::size_t kOwnersForAdvice = 5;

// We would have leased this much at any price up to the ceiling.
struct Prospect {
  UnitPrice ceiling = 0;
  Usage usage = 0;
};

// One owner's. There is at least one, and each has some usage.
struct Prospects {
  std::vector<Prospect> sample;
  Usage usage = 0;  // Of all that the sample stands for.
};

struct PriceAdvice {
  UnitPrice price = 0, low = 0, high = 0;
  bool sells_out = false;  // Within that range, there is demand for the whole supply.
};

// The price at which price times usage is greatest, if no more than `supply` can be used. It is
// found in many seeded resamples of the owners: the advice is their middle, and the range holds
// nearly all. Nothing if there are too few owners.
std::optional<PriceAdvice> best_price(const std::vector<Prospects>& owners, Usage supply);

}  // namespace bidgate::reports
