#include "greedy.h"

#include <algorithm>

namespace bidgate::planner::packing {
namespace {

constexpr std::int64_t kKnapsackSteps = 40;

// The relaxation gives no value to an item that rides along for free, which still needs a place.
std::vector<double> all_positive(std::vector<double> values) {
  const double least = std::max(std::ranges::max(values), 1.0) * 1e-6;
  for (double& value : values) value += least;
  return values;
}

std::vector<std::size_t> largest_first(const Shelf& shelf, const Counts& left) {
  std::vector<std::size_t> items;
  for (std::size_t item = 0; item < shelf.items(); ++item) {
    if (left[item] > 0) items.push_back(item);
  }
  std::ranges::stable_sort(items, std::greater{},
                           [&](std::size_t item) { return shelf.problem().items[item].size; });
  return items;
}

}  // namespace

std::int64_t Partial::take(const Shelf& shelf, std::size_t bin, const Pattern& pattern,
                           std::int64_t copies) {
  copies = std::min(copies, times_available(pattern, left));
  if (copies == 0) return 0;
  subtract(left, pattern, copies);
  filled.push_back({bin, pattern, copies});
  filled.back().bin = shelf.downsized(filled.back());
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
  rooms.reserve(open.size());
  for (const Filled& some : open) rooms.push_back(shelf.room_left(some.bin, some.pattern));

  const std::int64_t everything = total(shelf.demand());
  for (const std::size_t item : largest_first(shelf, start.left)) {
    std::int64_t& left = start.left[item];
    for (std::size_t at = 0; left > 0; ++at) {
      if (at == open.size()) {
        const std::optional<std::size_t> bin = shelf.best_buy(item, everything);
        if (!bin) break;
        open.push_back({*bin, {}, left / shelf.copies_in_bin(item, *bin, left)});
        rooms.push_back(shelf.capacity(*bin));
      }
      const std::int64_t each = shelf.copies(item, rooms[at], left);
      if (each == 0 || !shelf.allows(open[at].bin, item)) continue;
      if (const std::int64_t enough = left / each; enough < open[at].copies) {
        Filled rest = open[at];
        rest.copies -= enough;
        open[at].copies = enough;
        const auto next = static_cast<std::ptrdiff_t>(at) + 1;
        open.insert(open.begin() + next, std::move(rest));
        rooms.insert(rooms.begin() + next, Vector(rooms[at]));
      }
      add(open[at].pattern, item, each);
      rooms[at] = shelf.less(rooms[at], item, each);
      left -= each * open[at].copies;
    }
  }
  std::erase_if(open, [](const Filled& some) { return some.pattern.empty(); });
  for (Filled& some : open) some.bin = shelf.downsized(some);
  return start;
}

Partial fill_owned(const Shelf& shelf, const std::vector<double>& values) {
  // Small bins choose first, so that they get the small items, which are all that they can take.
  std::vector<std::size_t> bins = shelf.owned();
  std::ranges::stable_sort(bins, {}, [&](std::size_t bin) { return shelf.capacity(bin); });
  const std::vector<double> positive = all_positive(values);
  Knapsack knapsack(shelf);
  Partial partial{{}, shelf.demand()};
  for (const std::size_t bin : bins) {
    const Pattern pattern =
        knapsack.solve(bin, positive, partial.left, 0, 10 * kKnapsackSteps).pattern;
    if (!pattern.empty()) partial.take(shelf, bin, pattern, 1);
  }
  return partial;
}

bool take_whole_bins(const Shelf& shelf, const Relaxed& relaxed, Partial& partial) {
  std::int64_t taken = 0;
  for (const Relaxed::Share& share : relaxed.shares) {
    taken += partial.take(shelf, share.bin, share.pattern, static_cast<std::int64_t>(share.amount));
  }
  return taken > 0;
}

Partial round_off(const Shelf& shelf, const Relaxed& relaxed, Partial partial) {
  take_whole_bins(shelf, relaxed, partial);
  std::vector<std::size_t> bins;
  for (const Relaxed::Share& share : relaxed.shares) {
    const double fraction =
        share.amount - static_cast<double>(static_cast<std::int64_t>(share.amount));
    if (fraction > 0.5) partial.take(shelf, share.bin, share.pattern, 1);
    if (std::ranges::find(bins, share.bin) == bins.end()) bins.push_back(share.bin);
  }

  const std::vector<double> values = all_positive(relaxed.values);
  Knapsack knapsack(shelf);
  while (total(partial.left) > 0) {
    Filled best;
    double best_ratio = 0;
    for (const std::size_t bin : bins) {
      Knapsack::Answer answer = knapsack.solve(bin, values, partial.left, 0, kKnapsackSteps);
      if (answer.pattern.empty()) continue;
      Filled option{bin, std::move(answer.pattern)};
      option.bin = shelf.downsized(option);
      const double ratio = answer.value / shelf.ticks(option.bin);
      if (ratio > best_ratio) best_ratio = ratio, best = std::move(option);
    }
    if (best.pattern.empty()) return first_fit(shelf, std::move(partial));
    partial.take(shelf, best.bin, best.pattern, times_available(best.pattern, partial.left));
  }
  return partial;
}

}  // namespace bidgate::planner::packing
