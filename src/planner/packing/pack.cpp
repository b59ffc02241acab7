#include <algorithm>

#include "classes.h"
#include "exact_search.h"
#include "greedy.h"
#include "relaxation.h"

namespace bidgate::planner::packing {
namespace {

// Up to this many items, only a proof ends the work early. Above it, so does a small enough gap.
constexpr std::int64_t kSmallDemand = 200;
constexpr double kGoodEnoughGap = 0.0005;
// The linear program has a row for each kind of item, and slows with the cube of their number.
constexpr std::size_t kMaxKinds = 200;
constexpr std::size_t kClasses = 120;
constexpr double kLooseBound = 0.03;  // Past this gap, classes try a second kind of bound.

constexpr Effort kQuick{.tolerance = 0.001, .stall = 0.0005, .looseness = 0.01, .splits = 0};
constexpr Effort kPrecise{.tolerance = 1e-7, .stall = 1e-6, .looseness = 1e-6, .splits = 8000};
constexpr int kMaxDives = 40;
constexpr double kSlackPerDive = 2;  // In tolerances.
constexpr Decimal kDearerThanAnySmallPacking{1'000'000'000'000'000};

// The fewer the kinds of item, the less it takes to aim closer.
Effort thorough(const Shelf& shelf) {
  const double scale = std::clamp(static_cast<double>(shelf.items()) / 100, 0.2, 1.0);
  return {.tolerance = 0.0008 * scale,
          .stall = 0.0002 * scale,
          .looseness = 0.006 * scale,
          .splits = 32'000};
}

// Tries ever dearer methods, until the best packing is close enough to the best bound.
class Solver {
 public:
  // Some bin for sale must take each item.
  Solver(const Shelf& shelf, std::optional<Decimal> give_up_at)
      : shelf_(shelf), give_up_at_(give_up_at), small_(total(shelf.demand()) <= kSmallDemand) {
    best_.filled = first_fit(shelf, {{}, shelf.demand()}).filled;
    best_.cost = shelf.cost_of(best_.filled);
  }

  Packing by_patterns() {
    if (!done()) dive(bound_by_relaxation(small_ ? kPrecise : thorough(shelf_)), kMaxDives);
    if (!done() && small_) search_exactly(shelf_, valuation_, best_);
    return best_;
  }

  Packing by_classes() {
    if (done()) return best_;
    const Classes classes(shelf_, kClasses);
    const Problem typical = classes.typical();
    const Shelf typical_shelf(typical);
    Solver guide(typical_shelf, {});
    const Relaxed relaxed = relax(typical_shelf, typical_shelf.demand(), kQuick);
    raise_bound(values_by_volume(shelf_, typical_shelf, relaxed.values));
    if (done()) return best_;
    guide.dive(relaxed, 1);
    offer(first_fit(shelf_, classes.follow(guide.best_.filled)));
    if (within(kLooseBound)) return best_;

    const Problem easiest = classes.easiest();
    const Shelf easiest_shelf(easiest);
    Solver bounder(easiest_shelf, {});
    bounder.bound_by_relaxation(thorough(easiest_shelf));
    best_.lower_bound = std::max(best_.lower_bound, bounder.best_.lower_bound);
    return best_;
  }

 private:
  bool done() const {
    if (give_up_at_ && best_.lower_bound >= *give_up_at_) return true;
    return small_ ? best_.cost == best_.lower_bound : within(kGoodEnoughGap);
  }

  bool within(double gap) const {
    return shelf_.ticks(best_.cost) <= shelf_.ticks(best_.lower_bound) * (1 + gap);
  }

  void offer(Partial whole) {
    const Decimal cost = shelf_.cost_of(whole.filled);
    if (cost >= best_.cost) return;
    best_.cost = cost;
    best_.filled = std::move(whole.filled);
  }

  void raise_bound(std::vector<double> values) {
    Valuation valuation = value_owned_bins(shelf_, std::move(values));
    const Decimal bound = shelf_.round_bound_up(valuation.lower_bound(shelf_.demand()));
    if (bound < best_.lower_bound) return;
    best_.lower_bound = bound;
    valuation_ = std::move(valuation);
  }

  Relaxed bound_by_relaxation(const Effort& effort) {
    std::optional<double> enough;
    if (give_up_at_ && shelf_.owned().empty()) enough = shelf_.ticks(*give_up_at_);
    Relaxed relaxed = relax(shelf_, shelf_.demand(), effort, enough);
    raise_bound(relaxed.proven);
    return relaxed;
  }

  // Rounds the relaxation off. While that costs much more than the relaxation did, it buys what the
  // relaxation is surest of, and solves it again for the rest.
  void dive(Relaxed relaxed, int most_dives) {
    if (done()) return;
    Partial partial = fill_owned(shelf_, relaxed.values);
    if (total(partial.left) > 0 && !partial.filled.empty()) {
      relaxed = relax(shelf_, partial.left, thorough(shelf_));
    }
    const double ideal = relaxed.cost;
    for (int dives = 1; total(partial.left) > 0; ++dives) {
      offer(round_off(shelf_, relaxed, partial));
      const bool close = shelf_.ticks(best_.cost) <=
                         ideal * (1 + dives * kSlackPerDive * thorough(shelf_).tolerance);
      if (done() || dives == most_dives || (close && !small_)) return;
      if (!take_whole_bins(shelf_, relaxed, partial)) {
        relaxed.shares.resize(std::min(relaxed.shares.size(), relaxed.shares.size() / 20 + 1));
        for (const Share& share : relaxed.shares) partial.take(shelf_, share.filled, 1);
      }
      if (total(partial.left) > 0) relaxed = relax(shelf_, partial.left, kQuick);
    }
    offer(std::move(partial));
  }

  const Shelf& shelf_;
  std::optional<Decimal> give_up_at_;
  bool small_;
  Valuation valuation_;
  Packing best_;
};

Packing solve(const Shelf& shelf, std::optional<Decimal> give_up_at) {
  Solver solver(shelf, give_up_at);
  return shelf.items() > kMaxKinds ? solver.by_classes() : solver.by_patterns();
}

// Items that no bin for sale takes go into the owned bins first. The bound ignores them, since
// they might have been placed better.
Packing pack_around(const Shelf& shelf, const Counts& unsaleable) {
  const Partial placed = first_fit(shelf, {{}, unsaleable});
  Problem rest = shelf.problem();
  for (std::size_t item = 0; item < shelf.items(); ++item) {
    if (placed.left[item] > 0) return {.homeless = item};
    rest.items[item].count -= unsaleable[item];
  }
  const Decimal lower_bound = solve(Shelf(rest), {}).lower_bound;

  for (const Filled& some : placed.filled) {
    for (const Part& part : some.pattern) {
      for (std::size_t at = 0; at < kDimensions; ++at) {
        rest.bins[some.bin].capacity[at] -= rest.items[part.item].size[at] * part.count;
      }
    }
  }
  Packing packing = solve(Shelf(rest), {});
  packing.lower_bound = lower_bound;
  for (const Filled& some : placed.filled) {
    const auto same = std::ranges::find(packing.filled, some.bin, &Filled::bin);
    if (same == packing.filled.end()) {
      packing.filled.push_back(some);
    } else {
      same->pattern.insert(same->pattern.end(), some.pattern.begin(), some.pattern.end());
    }
  }
  return packing;
}

}  // namespace

Packing pack(const Problem& problem, std::optional<Decimal> give_up_at) {
  const Shelf shelf(problem);
  Counts unsaleable = shelf.demand();
  for (std::size_t item = 0; item < shelf.items(); ++item) {
    if (std::any_of(shelf.for_sale().rbegin(), shelf.for_sale().rend(),
                    [&](std::size_t bin) { return shelf.copies_in_bin(item, bin, 1) > 0; })) {
      unsaleable[item] = 0;
    }
  }
  if (total(unsaleable) == 0) return solve(shelf, give_up_at);
  Packing packing = pack_around(shelf, unsaleable);
  if (total(shelf.demand()) > kSmallDemand || shelf.owned().empty()) return packing;

  Counts saleable = shelf.demand();
  for (std::size_t item = 0; item < shelf.items(); ++item) saleable[item] -= unsaleable[item];
  if (packing.homeless) packing.cost = kDearerThanAnySmallPacking;
  const std::vector<double> values = relax(shelf, saleable, kQuick).proven;
  search_exactly(shelf, value_owned_bins(shelf, values), packing);
  if (packing.filled.empty()) return {.homeless = packing.homeless};
  packing.homeless.reset();
  return packing;
}

}  // namespace bidgate::planner::packing
