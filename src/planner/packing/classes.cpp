#include "classes.h"

#include <algorithm>
#include <functional>
#include <map>
#include <queue>

namespace bidgate::planner::packing {
namespace {

// Items, and the best way to cut them in two.
struct Group {
  std::vector<std::size_t> items;
  double spread = 0;  // What treating them as one gets wrong, in bins.
  std::function<bool(std::size_t)> in_second_half;

  bool operator<(const Group& other) const { return spread < other.spread; }
};

void try_cuts_by_size(const Shelf& shelf, const Vector& capacity, Group& group) {
  for (std::size_t at = 0; at < shelf.dimensions(); ++at) {
    double count = 0;
    double least = shelf.size(group.items.front())[at];
    double most = least;
    for (const std::size_t item : group.items) {
      count += static_cast<double>(shelf.demand()[item]);
      least = std::min(least, shelf.size(item)[at]);
      most = std::max(most, shelf.size(item)[at]);
    }
    const double spread = count * (most - least) / std::max({capacity[at], most, 1.0});
    if (spread <= group.spread) continue;
    group.spread = spread;
    group.in_second_half = [&shelf, at, middle = (least + most) / 2](std::size_t item) {
      return shelf.size(item)[at] > middle;
    };
  }
}

// A bin that refuses one item would be lost to its whole class.
void try_cuts_by_refusal(const Shelf& shelf, const std::vector<std::size_t>& best_buys,
                         Group& group) {
  std::map<std::size_t, double> wanted;
  for (const std::size_t item : group.items) {
    wanted[best_buys[item]] += static_cast<double>(shelf.demand()[item]);
  }
  for (const auto& [bin, spread] : wanted) {
    const auto refused = [&shelf, by = bin](std::size_t item) { return !shelf.allows(by, item); };
    if (spread <= group.spread || std::ranges::none_of(group.items, refused)) continue;
    group.spread = spread;
    group.in_second_half = refused;
  }
}

}  // namespace

Classes::Classes(const Shelf& shelf, std::size_t at_most) : shelf_(shelf) {
  const std::int64_t total_items = total(shelf.demand());
  // The items of a class all fit one bin, so their mean does too.
  std::map<std::size_t, std::vector<std::size_t>> by_dearest_bin;
  std::vector<std::size_t> best_buys(shelf.items());
  for (std::size_t item = 0; item < shelf.items(); ++item) {
    if (shelf.demand()[item] == 0) continue;
    best_buys[item] = shelf.best_buy(item, total_items).value();
    const auto bin =
        std::find_if(shelf.for_sale().rbegin(), shelf.for_sale().rend(),
                     [&](std::size_t at) { return shelf.copies_in_bin(item, at, 1) > 0; });
    by_dearest_bin[*bin].push_back(item);
  }
  const auto measure = [&](std::vector<std::size_t> items) {
    Group group{std::move(items)};
    try_cuts_by_size(shelf, shelf.capacity(best_buys[group.items.front()]), group);
    try_cuts_by_refusal(shelf, best_buys, group);
    return group;
  };
  std::priority_queue<Group> groups;
  for (auto& [bin, items] : by_dearest_bin) groups.push(measure(std::move(items)));
  while (!groups.empty() && groups.size() < at_most && groups.top().spread > 0) {
    const Group group = groups.top();
    groups.pop();
    std::array<std::vector<std::size_t>, 2> halves;
    for (const std::size_t item : group.items) {
      halves.at(group.in_second_half(item) ? 1 : 0).push_back(item);
    }
    for (auto& half : halves) groups.push(measure(std::move(half)));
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
          shelf_.use(room, item, count);
          places -= count;
          if (places == 0) break;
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

}  // namespace bidgate::planner::packing
