#pragma once

// The cheapest bins that hold some items. It knows nothing of pods or nodes: see plan.h.

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "bidgate/model/decimal.h"

namespace bidgate::planner::packing {

// The scarcest dimension first, since first-fit sorts items by their Size.
inline constexpr std::size_t kDimensions = 12;
using Size = std::array<std::int64_t, kDimensions>;

struct Item {
  Size size{};
  std::int64_t count = 0;
};

// A kind of bin that can be bought any number of times, or one bin that is owned already.
struct Bin {
  Size capacity{};            // Each at most 2^50.
  Decimal price;              // Zero if it is owned.
  std::vector<bool> refuses;  // By item, whatever its size. Empty refuses none.

  bool owned() const { return price.is_zero(); }
  bool allows(std::size_t item) const { return refuses.empty() || !refuses[item]; }
};

struct Problem {
  std::vector<Item> items;
  std::vector<Bin> bins;
};

struct Part {
  std::size_t item = 0;
  std::int64_t count = 0;

  bool operator==(const Part&) const = default;
};

using Pattern = std::vector<Part>;

// Some bins of one kind with the same contents.
struct Filled {
  std::size_t bin = 0;
  Pattern pattern;
  std::int64_t copies = 1;
};

struct Packing {
  std::vector<Filled> filled;
  Decimal cost;
  Decimal lower_bound;  // No packing costs less. It equals the cost if that is proven the least.
  // An item that no bin for sale takes, and that the owned bins have too little room for. If there
  // is one, the rest is empty.
  std::optional<std::size_t> homeless;
};

// The same problem always gives the same packing. Work stops early once the lower bound reaches
// `give_up_at`, for a caller that has an answer of that cost already.
Packing pack(const Problem& problem, std::optional<Decimal> give_up_at = std::nullopt);

}  // namespace bidgate::planner::packing
