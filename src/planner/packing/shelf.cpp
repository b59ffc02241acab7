#include "shelf.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace bidgate::planner::packing {
namespace {

Int128 common_divisor(Int128 a, Int128 b) {
  while (b != 0) a = std::exchange(b, a % b);
  return a;
}

bool can_bind(const Problem& problem, std::size_t dimension) {
  Int128 asked = 0;
  for (const Item& item : problem.items) asked += Int128{item.size[dimension]} * item.count;
  return std::ranges::any_of(problem.bins,
                             [&](const Bin& bin) { return bin.capacity[dimension] < asked; });
}

}  // namespace

Shelf::Shelf(const Problem& problem)
    : problem_(problem),
      sizes_(problem.items.size()),
      copies_per_unit_(sizes_.size()),
      capacities_(problem.bins.size()) {
  for (std::size_t from = 0; from < kDimensions; ++from) {
    if (!can_bind(problem, from)) continue;
    for (std::size_t item = 0; item < sizes_.size(); ++item) {
      sizes_[item][dimensions_] = static_cast<double>(problem.items[item].size[from]);
    }
    for (std::size_t bin = 0; bin < capacities_.size(); ++bin) {
      capacities_[bin][dimensions_] = static_cast<double>(problem.bins[bin].capacity[from]);
    }
    ++dimensions_;
  }
  for (const Item& item : problem.items) demand_.push_back(item.count);

  field_bits_ = 64 / std::max<std::size_t>(dimensions_, 4);
  const Outline top_bit = Outline{1} << (field_bits_ - 1);
  for_dimensions(dimensions_, [&](std::size_t at) {
    for (std::size_t item = 0; item < sizes_.size(); ++item) {
      copies_per_unit_[item][at] = 1 / std::max(sizes_[item][at], 1e-30);
      largest_[at] = std::max(largest_[at], sizes_[item][at]);
    }
    steps_per_unit_[at] = static_cast<double>(top_bit - 1) / std::max(largest_[at], 1.0);
    top_bits_ = top_bits_ << field_bits_ | top_bit;
  });

  std::vector<std::size_t> offered;
  for (std::size_t bin = 0; bin < problem.bins.size(); ++bin) {
    (problem.bins[bin].owned() ? owned_ : offered).push_back(bin);
    tick_attos_ = common_divisor(problem.bins[bin].price.attos(), tick_attos_);
  }
  tick_attos_ = std::max<Int128>(tick_attos_, 1);
  for (const Bin& bin : problem.bins) ticks_.push_back(ticks(bin.price));

  std::ranges::stable_sort(offered, {}, [&](std::size_t bin) { return problem.bins[bin].price; });
  for (const std::size_t bin : offered) {
    if (std::none_of(for_sale_.rbegin(), for_sale_.rend(),
                     [&](std::size_t cheaper) { return replaces(cheaper, bin); })) {
      for_sale_.push_back(bin);
    }
  }
}

double Shelf::ticks(Decimal amount) const {
  return static_cast<double>(amount.attos()) / static_cast<double>(tick_attos_);
}

Decimal Shelf::round_bound_up(double ticks) const {
  // The margin is far above the rounding errors of the sums behind a bound.
  const double safe = std::ceil(std::max(ticks, 0.0) * (1 - 1e-9) - 1e-6);
  return Decimal::from_attos(static_cast<Int128>(safe) * tick_attos_);
}

Decimal Shelf::cost_of(std::span<const Filled> filled) const {
  Decimal cost;
  for (const Filled& some : filled) cost += problem_.bins[some.bin].price * some.copies;
  return cost;
}

Vector Shelf::room_left(std::size_t bin, const Pattern& pattern) const {
  Vector room = capacities_[bin];
  for (const Part& part : pattern) use(room, part.item, part.count);
  return room;
}

std::optional<std::size_t> Shelf::best_buy(std::size_t item, std::int64_t most) const {
  std::optional<std::size_t> best;
  double least = std::numeric_limits<double>::infinity();
  for (const std::size_t bin : for_sale_) {
    const auto fit = static_cast<double>(copies_in_bin(item, bin, most));
    if (fit > 0 && ticks_[bin] < least * fit) {
      least = ticks_[bin] / fit;
      best = bin;
    }
  }
  return best;
}

std::size_t Shelf::downsized(const Filled& filled) const {
  Vector load{};
  for (const Part& part : filled.pattern) use(load, part.item, -part.count);
  for (const std::size_t bin : for_sale_) {
    if (ticks_[bin] >= ticks_[filled.bin]) break;
    if (fits(load, capacities_[bin]) && std::ranges::all_of(filled.pattern, [&](const Part& part) {
          return allows(bin, part.item);
        })) {
      return bin;
    }
  }
  return filled.bin;
}

bool Shelf::fits(const Vector& load, const Vector& room) const {
  for (std::size_t at = 0; at < dimensions_; ++at) {
    if (load[at] > room[at]) return false;
  }
  return true;
}

bool Shelf::replaces(std::size_t cheaper, std::size_t bin) const {
  if (!fits(capacities_[bin], capacities_[cheaper])) return false;
  if (problem_.bins[cheaper].refuses.empty()) return true;
  for (std::size_t item = 0; item < items(); ++item) {
    if (!allows(cheaper, item) && copies_in_bin(item, bin, 1) > 0) return false;
  }
  return true;
}

std::int64_t total(const Counts& counts) {
  return std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
}

void subtract(Counts& counts, const Pattern& pattern, std::int64_t copies) {
  for (const Part& part : pattern) counts[part.item] -= part.count * copies;
}

void add(Pattern& pattern, std::size_t item, std::int64_t count) {
  if (count == 0) return;
  const auto part = std::ranges::find(pattern, item, &Part::item);
  if (part == pattern.end()) {
    pattern.push_back({item, count});
  } else {
    part->count += count;
  }
}

double worth(const Counts& counts, const std::vector<double>& values) {
  double sum = 0;
  for (std::size_t item = 0; item < counts.size(); ++item) {
    sum += static_cast<double>(counts[item]) * values[item];
  }
  return sum;
}

std::int64_t times_available(const Pattern& pattern, const Counts& counts) {
  std::int64_t times = std::numeric_limits<std::int64_t>::max();
  for (const Part& part : pattern) times = std::min(times, counts[part.item] / part.count);
  return times;
}

}  // namespace bidgate::planner::packing
