#include "classes.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <queue>

namespace bidgate::history::packing {
namespace {

struct Group {
  std::vector<std::size_t> items;
  double spread = 0;  // In its widest dimension, in bins, summed over its items.
  std::size_t widest = 0;
  double middle = 0;

  bool operator<(const Group& other) const { return spread < other.spread; }
};

Group measure(const Shelf& shelf, std::vector<std::size_t> items) {
  Group group{std::move(items)};
  const std::size_t first = group.items.front();
  const Vector& capacity = shelf.capacity(shelf.best_buy(first, shelf.demand()[first]).value());
  for (std::size_t at = 0; at < shelf.dimensions(); ++at) {
    double count = 0;
    double least = shelf.size(first)[at];
    double most = least;
    for (const std::size_t item : group.items) {
      count += static_cast<double>(shelf.demand()[item]);
      least = std::min(least, shelf.size(item)[at]);
      most = std::max(most, shelf.size(item)[at]);
    }
    const double spread = count * (most - least) / std::max({capacity[at], most, 1.0});
    if (spread <= group.spread) continue;
    group.spread = spread;
    group.widest = at;
    group.middle = (least + most) / 2;
  }
  return group;
}

}  // namespace

Classes::Classes(const Shelf& shelf, std::size_t at_most) : shelf_(shelf) {
  // The items of a class all fit one bin, so their mean does too.
  std::map<std::size_t, std::vector<std::size_t>> by_dearest_bin;
  for (std::size_t item = 0; item < shelf.items(); ++item) {
    if (shelf.demand()[item] == 0) continue;
    const auto bin =
        std::find_if(shelf.for_sale().rbegin(), shelf.for_sale().rend(),
                     [&](std::size_t at) { return shelf.copies_in_bin(item, at, 1) > 0; });
    by_dearest_bin[*bin].push_back(item);
  }
  std::priority_queue<Group> groups;
  for (auto& [bin, items] : by_dearest_bin) groups.push(measure(shelf, std::move(items)));
  while (!groups.empty() && groups.size() < at_most && groups.top().spread > 0) {
    const Group group = groups.top();
    groups.pop();
    std::array<std::vector<std::size_t>, 2> halves;
    for (const std::size_t item : group.items) {
      halves.at(shelf.size(item)[group.widest] > group.middle ? 1 : 0).push_back(item);
    }
    for (auto& half : halves) groups.push(measure(shelf, std::move(half)));
  }
  for (; !groups.empty(); groups.pop()) members_.push_back(groups.top().items);
}

Problem Classes::reduced(bool easiest) const {
  const Problem& whole = shelf_.problem();
  Problem problem;
  for (const std::vector<std::size_t>& members : members_) {
    Item& merged = problem.items.emplace_back();
    for (const std::size_t item : members) merged.count += whole.items[item].count;
    for (std::size_t at = 0; at < kDimensions; ++at) {
      Int128 sum = 0;
      std::int64_t least = whole.items[members.front()].size[at];
      for (const std::size_t item : members) {
        sum += Int128{whole.items[item].size[at]} * whole.items[item].count;
        least = std::min(least, whole.items[item].size[at]);
      }
      merged.size[at] = easiest ? least : static_cast<std::int64_t>(sum / merged.count);
    }
  }
  for (const Bin& bin : whole.bins) {
    Bin& copy = problem.bins.emplace_back(Bin{bin.capacity, bin.price, {}});
    if (bin.refuses.empty()) continue;
    const auto refused = [&](std::size_t item) { return !bin.allows(item); };
    for (const std::vector<std::size_t>& members : members_) {
      copy.refuses.push_back(easiest ? std::ranges::all_of(members, refused)
                                     : std::ranges::any_of(members, refused));
    }
  }
  return problem;
}

Partial Classes::follow(const std::vector<Filled>& guide) const {
  Partial partial{{}, shelf_.demand()};
  for (const Filled& planned : guide) {
    for (std::int64_t copies = planned.copies; copies > 0;) {
      Filled real{planned.bin, {}, 1};
      Vector room = shelf_.capacity(planned.bin);
      for (const Part& part : planned.pattern) {
        std::int64_t places = part.count;
        for (const std::size_t item : members_[part.item]) {
          const std::int64_t count =
              shelf_.copies(item, room, std::min(places, partial.left[item]));
          add(real.pattern, item, count);
          room = shelf_.less(room, item, count);
          if ((places -= count) == 0) break;
        }
      }
      if (real.pattern.empty()) break;
      real.copies = std::min(copies, times_available(real.pattern, partial.left));
      subtract(partial.left, real.pattern, real.copies);
      copies -= real.copies;
      partial.filled.push_back(std::move(real));
    }
  }
  return partial;
}

}  // namespace bidgate::history::packing
