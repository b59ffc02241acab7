#pragma once

#include <span>
#include <vector>

#include "bidgate/planner/packing.h"

namespace bidgate::planner::packing {

// How many of each item.
using Counts = std::vector<std::int64_t>;

// A Size in the dimensions that matter. Doubles hold these whole numbers exactly, and divide
// several times faster than 64-bit integers.
using Vector = std::array<double, kDimensions>;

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
    const Vector& each = sizes_[item];
    for (std::size_t at = 0; at < dimensions_; ++at) {
      if (each[at] > room[at]) return 0;
      if (each[at] * fit > room[at]) fit = room[at] / each[at];
    }
    return static_cast<std::int64_t>(fit);
  }
  std::int64_t copies_in_bin(std::size_t item, std::size_t bin, std::int64_t most) const {
    return allows(bin, item) ? copies(item, capacities_[bin], most) : 0;
  }
  Vector less(Vector room, std::size_t item, std::int64_t count) const {
    for (std::size_t at = 0; at < dimensions_; ++at) {
      room[at] -= sizes_[item][at] * static_cast<double>(count);
    }
    return room;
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
  std::vector<Vector> capacities_;
  std::vector<std::size_t> for_sale_;
  std::vector<std::size_t> owned_;
  Int128 tick_attos_ = 0;
  std::vector<double> ticks_;
};

std::int64_t total(const Counts& counts);
void subtract(Counts& counts, const Pattern& pattern, std::int64_t copies);
void add(Pattern& pattern, std::size_t item, std::int64_t count);
double worth(const Counts& counts, const std::vector<double>& values);
double worth(const Pattern& pattern, const std::vector<double>& values);
// How many times the whole pattern can be taken from the counts.
std::int64_t times_available(const Pattern& pattern, const Counts& counts);

}  // namespace bidgate::planner::packing
