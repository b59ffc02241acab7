#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "bidgate/planner/packing.h"

namespace bidgate::planner::packing {

// How many of each item.
using Counts = std::vector<std::int64_t>;

// A Size in the dimensions that matter. Doubles hold these whole numbers exactly.
using Vector = std::array<double, kDimensions>;

// Calls `visit` for each of `count` dimensions, and for the first four in any case. Those hold
// zeros where they are not in use, and straight code is twice as fast as a loop so short.
template <typename Visit>
[[gnu::flatten]] inline void for_dimensions(std::size_t count, Visit visit) {
  visit(0U), visit(1U), visit(2U), visit(3U);
  for (std::size_t at = 4; at < count; ++at) visit(at);
}

inline double dot(const Vector& a, const Vector& b, std::size_t dimensions) {
  double sum = 0;
  for_dimensions(dimensions, [&](std::size_t at) { sum += a[at] * b[at]; });
  return sum;
}

// A Vector rounded down to a few bits for each dimension. One subtraction of two of them rules out
// most of the items that do not fit a room.
using Outline = std::uint64_t;

// A Problem made ready for search: without the dimensions that never bind, and without the bins
// for sale that a cheaper one can always replace. It refers to the Problem.
class Shelf {
 public:
  explicit Shelf(const Problem& problem);

  const Problem& problem() const { return problem_; }
  std::size_t items() const { return sizes_.size(); }
  std::size_t dimensions() const { return dimensions_; }
  const Counts& demand() const { return demand_; }
  const Vector& size(std::size_t item) const { return sizes_[item]; }
  const Vector& capacity(std::size_t bin) const { return capacities_[bin]; }
  bool allows(std::size_t bin, std::size_t item) const { return problem_.bins[bin].allows(item); }

  // Cheapest first.
  const std::vector<std::size_t>& for_sale() const { return for_sale_; }
  const std::vector<std::size_t>& owned() const { return owned_; }

  // Search counts money in ticks, the greatest common divisor of the prices. Every cost is a
  // whole number of them, so a bound may be rounded up to one.
  double ticks(std::size_t bin) const { return ticks_[bin]; }
  double ticks(Decimal amount) const;
  Decimal round_bound_up(double ticks) const;
  Decimal cost_of(std::span<const Filled> filled) const;

  // How many of the item fit in `room`, up to `most`.
  std::int64_t copies(std::size_t item, const Vector& room, std::int64_t most) const {
    auto fit = static_cast<double>(most);
    // The half outweighs the rounding errors of amounts up to 2^50, so the answer is exact.
    for_dimensions(dimensions_, [&](std::size_t at) {
      fit = std::min(fit, (room[at] + 0.5) * copies_per_unit_[item][at]);
    });
    return static_cast<std::int64_t>(std::max(fit, 0.0));
  }
  std::int64_t copies_in_bin(std::size_t item, std::size_t bin, std::int64_t most) const {
    return allows(bin, item) ? copies(item, capacities_[bin], most) : 0;
  }
  void use(Vector& room, std::size_t item, std::int64_t count) const {
    for_dimensions(dimensions_, [&](std::size_t at) {
      room[at] -= sizes_[item][at] * static_cast<double>(count);
    });
  }
  Outline outline(const Vector& size) const {
    Outline bits = 0;
    for_dimensions(dimensions_, [&](std::size_t at) {
      const double steps = std::min(std::max(size[at], 0.0), largest_[at]) * steps_per_unit_[at];
      bits = bits << field_bits_ | static_cast<std::uint32_t>(steps);
    });
    return bits;
  }
  bool may_fit(Outline size, Outline room) const {
    return (((room | top_bits_) - size) & top_bits_) == top_bits_;
  }
  Vector room_left(std::size_t bin, const Pattern& pattern) const;

  // The bin for sale with the lowest price for each copy of the item, if any takes it.
  std::optional<std::size_t> best_buy(std::size_t item, std::int64_t most) const;
  // The cheapest bin for sale that holds what `filled` does.
  std::size_t downsized(const Filled& filled) const;

 private:
  bool fits(const Vector& load, const Vector& room) const;
  bool replaces(std::size_t cheaper, std::size_t bin) const;

  const Problem& problem_;
  std::size_t dimensions_ = 0;
  Counts demand_;
  std::vector<Vector> sizes_;
  std::vector<Vector> copies_per_unit_;
  std::vector<Vector> capacities_;
  std::vector<std::size_t> for_sale_;
  std::vector<std::size_t> owned_;
  Int128 tick_attos_ = 0;
  std::vector<double> ticks_;
  Vector largest_{};
  Vector steps_per_unit_{};
  std::size_t field_bits_ = 0;
  Outline top_bits_ = 0;  // Of each field of an Outline. A borrow clears it.
};

std::int64_t total(const Counts& counts);
void subtract(Counts& counts, const Pattern& pattern, std::int64_t copies);
void add(Pattern& pattern, std::size_t item, std::int64_t count);
double worth(const Counts& counts, const std::vector<double>& values);
inline double worth(const Pattern& pattern, const std::vector<double>& values) {
  double sum = 0;
  for (const Part& part : pattern) sum += static_cast<double>(part.count) * values[part.item];
  return sum;
}
// How many times the whole pattern can be taken from the counts.
std::int64_t times_available(const Pattern& pattern, const Counts& counts);

}  // namespace bidgate::planner::packing
