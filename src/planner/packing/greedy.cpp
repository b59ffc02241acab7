#include "greedy.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>

#include "knapsack.h"

namespace bidgate::planner::packing {
namespace {

constexpr int kMaxPasses = 8;
constexpr double kSlackPerPass = 0.0001;  // Of the relaxation's cost.
constexpr double kSureFraction = 0.7;
constexpr double kCorrection = 0.3;
// The relaxation gives no value to an item that rides along for free, which still needs a place.
constexpr double kLeastValue = 0.01;  // Of its cost alone.

std::vector<std::size_t> largest_first(const Shelf& shelf, const Counts& left) {
  std::vector<std::size_t> items;
  for (std::size_t item = 0; item < shelf.items(); ++item) {
    if (left[item] > 0) items.push_back(item);
  }
  std::ranges::stable_sort(items, std::greater{},
                           [&](std::size_t item) { return shelf.problem().items[item].size; });
  return items;
}

// What each item that is left would cost in bins that held only its kind.
std::vector<double> costs_alone(const Shelf& shelf, const Counts& left) {
  const std::int64_t everything = total(shelf.demand());
  std::vector<double> costs(left.size());
  for (std::size_t item = 0; item < left.size(); ++item) {
    if (left[item] == 0) continue;
    const std::size_t bin = shelf.best_buy(item, everything).value();
    costs[item] =
        shelf.ticks(bin) / static_cast<double>(shelf.copies_in_bin(item, bin, everything));
  }
  return costs;
}

// Buys the best value for money, bin by bin. An offer only gets worse as items go, so it is made
// again only when it comes first.
Partial buy_best_values(const Shelf& shelf, const std::set<std::size_t>& bins,
                        const std::vector<double>& values, Partial partial) {
  Knapsack knapsack(shelf, partial.left);
  knapsack.set_values(values);
  std::multimap<double, Filled, std::greater<>> offers;
  const auto make_offer = [&](std::size_t bin) {
    std::vector<Filled> found = knapsack.solve(bin, 0, 0).found;
    if (found.empty()) return;
    const double ratio = worth(found[0].pattern, values) / shelf.ticks(shelf.downsized(found[0]));
    offers.emplace(ratio, std::move(found[0]));
  };
  std::ranges::for_each(bins, make_offer);
  while (!offers.empty() && total(partial.left) > 0) {
    const Filled best = std::move(offers.extract(offers.begin()).mapped());
    partial.take(shelf, best, std::numeric_limits<std::int64_t>::max());
    make_offer(best.bin);
  }
  return partial;
}

}  // namespace

std::int64_t Partial::take(const Shelf& shelf, const Filled& one, std::int64_t copies) {
  copies = std::min(copies, times_available(one.pattern, left));
  if (copies == 0) return 0;
  subtract(left, one.pattern, copies);
  filled.push_back({shelf.downsized(one), one.pattern, copies});
  return copies;
}

Partial first_fit(const Shelf& shelf, Partial start) {
  std::vector<Filled>& open = start.filled;
  std::vector<bool> in_use(shelf.problem().bins.size());
  for (const Filled& some : open) in_use[some.bin] = true;
  for (const std::size_t bin : shelf.owned()) {
    if (!in_use[bin]) open.push_back({bin, {}, 1});
  }
  std::vector<Vector> rooms;
  std::vector<Outline> outlines;
  const auto add_room = [&](std::size_t at, Vector room) {
    rooms.insert(rooms.begin() + static_cast<std::ptrdiff_t>(at), room);
    outlines.insert(outlines.begin() + static_cast<std::ptrdiff_t>(at), shelf.outline(room));
  };
  for (const Filled& some : open) add_room(rooms.size(), shelf.room_left(some.bin, some.pattern));

  const std::int64_t everything = total(shelf.demand());
  for (const std::size_t item : largest_first(shelf, start.left)) {
    std::int64_t& left = start.left[item];
    const Outline size = shelf.outline(shelf.size(item));
    for (std::size_t at = 0; left > 0; ++at) {
      while (at < outlines.size() && !shelf.may_fit(size, outlines[at])) ++at;
      if (at == open.size()) {
        const std::optional<std::size_t> bin = shelf.best_buy(item, everything);
        if (!bin) break;
        open.push_back({*bin, {}, left / shelf.copies_in_bin(item, *bin, left)});
        add_room(at, shelf.capacity(*bin));
      }
      const std::int64_t each = shelf.copies(item, rooms[at], left);
      if (each == 0 || !shelf.allows(open[at].bin, item)) continue;
      if (const std::int64_t enough = left / each; enough < open[at].copies) {
        Filled rest = open[at];
        rest.copies -= enough;
        open[at].copies = enough;
        open.insert(open.begin() + static_cast<std::ptrdiff_t>(at) + 1, std::move(rest));
        add_room(at + 1, rooms[at]);
      }
      add(open[at].pattern, item, each);
      shelf.use(rooms[at], item, each);
      outlines[at] = shelf.outline(rooms[at]);
      left -= each * open[at].copies;
    }
  }
  std::erase_if(open, [](const Filled& some) { return some.pattern.empty(); });
  for (Filled& some : open) some.bin = shelf.downsized(some);
  return start;
}

Partial fill_owned(const Shelf& shelf, std::vector<double> values) {
  // Small bins choose first, so that they get the small items, which are all that they can take.
  std::vector<std::size_t> bins = shelf.owned();
  std::ranges::stable_sort(bins, {}, [&](std::size_t bin) { return shelf.capacity(bin); });
  const double least = std::max(std::ranges::max(values), 1.0) * 1e-6;
  for (double& value : values) value += least;
  Partial partial{{}, shelf.demand()};
  Knapsack knapsack(shelf, partial.left);
  knapsack.set_values(values);
  for (const std::size_t bin : bins) {
    const std::vector<Filled> found = knapsack.fill(bin).found;
    if (!found.empty()) partial.take(shelf, found.back(), 1);
  }
  return partial;
}

bool take_whole_bins(const Shelf& shelf, const Relaxed& relaxed, Partial& partial) {
  std::int64_t taken = 0;
  for (const auto& [filled, amount] : relaxed.shares) {
    taken += partial.take(shelf, filled, static_cast<std::int64_t>(amount));
  }
  return taken > 0;
}

Partial round_off(const Shelf& shelf, const Relaxed& relaxed, Partial partial) {
  const auto ticks = [&](const Partial& some) { return shelf.ticks(shelf.cost_of(some.filled)); };
  const double ideal = ticks(partial) + relaxed.cost;
  take_whole_bins(shelf, relaxed, partial);
  std::set<std::size_t> bins;
  for (const auto& [filled, amount] : relaxed.shares) {
    if (amount - std::floor(amount) > kSureFraction) partial.take(shelf, filled, 1);
    bins.insert(filled.bin);
  }

  const std::vector<double> alone = costs_alone(shelf, partial.left);
  std::vector<double> values = relaxed.values;
  Partial best;
  for (int pass = 1; pass <= kMaxPasses; ++pass) {
    for (std::size_t item = 0; item < values.size(); ++item) {
      values[item] = std::max(values[item], kLeastValue * alone[item]);
    }
    const Partial rest = buy_best_values(shelf, bins, values, {{}, partial.left});
    if (pass == 1 || ticks(rest) < ticks(best)) best = rest;
    if (ticks(partial) + ticks(best) <= ideal * (1 + pass * kSlackPerPass)) break;

    // Items in a wasteful bin bear its waste, so that the next pass places them sooner.
    const std::vector<double> before = values;
    for (const auto& [bin, pattern, copies] : rest.filled) {
      const double waste = (shelf.ticks(bin) - worth(pattern, before)) / worth(pattern, alone);
      for (const auto& [item, count] : pattern) {
        values[item] += kCorrection * waste * alone[item] * static_cast<double>(count * copies) /
                        static_cast<double>(partial.left[item]);
      }
    }
  }
  best.filled.insert(best.filled.begin(), partial.filled.begin(), partial.filled.end());
  // Only an item whose share was lost to a rounding error has no place by now.
  return total(best.left) == 0 ? best : first_fit(shelf, best);
}

}  // namespace bidgate::planner::packing
