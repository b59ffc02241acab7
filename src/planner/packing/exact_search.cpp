#include "exact_search.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <string>
#include <unordered_map>

#include "knapsack.h"

namespace bidgate::planner::packing {
namespace {

constexpr std::int64_t kSearchSteps = 20'000'000;
constexpr std::size_t kMaxRemembered = 500'000;

// Fills the owned bins in turn, then buys a bin for the dearest item left, again and again. Only
// patterns with no room for another item are tried: moving an item forward never costs more.
class Search {
 public:
  Search(const Shelf& shelf, const Valuation& valuation, Packing& best)
      : shelf_(shelf),
        values_(valuation.values),
        best_(best),
        left_(shelf.demand()),
        order_(shelf.items()) {
    std::iota(order_.begin(), order_.end(), std::size_t{0});
    std::ranges::stable_sort(order_, {}, [&](std::size_t item) { return -values_[item]; });
    for (std::size_t at = 0; at < shelf.owned().size(); ++at) {
      const std::size_t bin = shelf.owned()[at];
      if (std::ranges::none_of(order_, [&](std::size_t item) {
            return shelf.copies_in_bin(item, bin, left_[item]) > 0;
          })) {
        continue;
      }
      owned_.push_back(bin);
      for (double& worth : owned_worth_from_) worth += valuation.owned_worth[at];
      owned_worth_from_.push_back(0);
    }
    aim_below_best();
  }

  bool run() {
    // It remembers each count in a byte, and recurses for each bin.
    constexpr std::int64_t kMost = 255;
    if (total(left_) > kMost || std::ssize(owned_) > kMost) return false;
    next_bin(Decimal());
    return steps_ > 0;
  }

 private:
  // The bin being filled.
  struct Filling {
    std::size_t bin = 0;
    Decimal spent;       // With this bin.
    double outlook = 0;  // A lower bound on the whole cost, if this bin were left empty.
  };

  void aim_below_best() { target_ = shelf_.ticks(best_.cost) * (1 + 1e-9) - 1 + 1e-6; }

  double owned_worth_from(std::size_t at) const {
    return owned_worth_from_[std::min(at, owned_.size())];
  }

  // Whether the same items were left at this point before, for no more money.
  bool seen_for_less(Decimal spent) {
    std::string key(1, static_cast<char>(std::min(chosen_.size(), owned_.size())));
    for (const std::int64_t count : left_) key += static_cast<char>(count);
    if (seen_.size() == kMaxRemembered) seen_.clear();
    const auto [entry, fresh] = seen_.try_emplace(std::move(key), spent);
    if (!fresh && entry->second <= spent) return true;
    entry->second = spent;
    return false;
  }

  void next_bin(Decimal spent) {
    const auto first =
        std::ranges::find_if(order_, [&](std::size_t item) { return left_[item] > 0; });
    if (spent >= best_.cost) return;
    if (first == order_.end()) {
      best_.filled = chosen_;
      std::erase_if(best_.filled, [](const Filled& some) { return some.pattern.empty(); });
      best_.cost = spent;
      aim_below_best();
      return;
    }
    if (seen_for_less(spent)) return;

    const auto from = static_cast<std::size_t>(first - order_.begin());
    const double outlook =
        shelf_.ticks(spent) + worth(left_, values_) - owned_worth_from(chosen_.size() + 1);
    if (chosen_.size() < owned_.size()) {
      const std::size_t bin = owned_[chosen_.size()];
      chosen_.push_back({bin, {}, 1});
      extend({bin, spent, outlook}, from, shelf_.capacity(bin), 0);
      chosen_.pop_back();
      return;
    }
    for (const std::size_t bin : shelf_.for_sale()) {
      const Filling filling{bin, spent + shelf_.problem().bins[bin].price,
                            outlook + shelf_.ticks(bin)};
      if (filling.spent >= best_.cost || --steps_ <= 0) return;
      chosen_.push_back({bin, {}, 1});
      take_some(filling, from, shelf_.capacity(bin), 0);
      chosen_.pop_back();
    }
  }

  void take_some(const Filling& filling, std::size_t at, const Vector& room, double value) {
    const std::size_t item = order_[at];
    if (left_[item] == 0 || !shelf_.allows(filling.bin, item)) return;
    for (auto count = shelf_.copies(item, room, left_[item]); count > 0 && steps_ > 0; --count) {
      left_[item] -= count;
      chosen_.back().pattern.push_back({item, count});
      Vector rest = room;
      shelf_.use(rest, item, count);
      extend(filling, at + 1, rest, value + values_[item] * static_cast<double>(count));
      chosen_.back().pattern.pop_back();
      left_[item] += count;
    }
  }

  void extend(const Filling& filling, std::size_t from, const Vector& room, double value) {
    steps_ -= std::ssize(order_);
    bool full = true;
    double all_that_fit = 0;
    Vector densest{};
    for (std::size_t at = 0; at < order_.size(); ++at) {
      const std::size_t item = order_[at];
      if (left_[item] == 0 || !shelf_.allows(filling.bin, item)) continue;
      const std::int64_t fit = shelf_.copies(item, room, left_[item]);
      full = full && fit == 0;
      if (fit == 0 || at < from) continue;
      all_that_fit += values_[item] * static_cast<double>(fit);
      for (std::size_t row = 0; row < shelf_.dimensions(); ++row) {
        const double size = shelf_.size(item)[row];
        densest[row] = std::max(densest[row], size > 0 ? values_[item] * room[row] / size
                                                       : std::numeric_limits<double>::infinity());
      }
    }
    double hope = all_that_fit;
    for (std::size_t row = 0; row < shelf_.dimensions(); ++row) hope = std::min(hope, densest[row]);
    if (filling.outlook - value - hope > target_) return;

    if (full) return next_bin(filling.spent);
    for (; from < order_.size(); ++from) take_some(filling, from, room, value);
  }

  const Shelf& shelf_;
  const std::vector<double>& values_;
  std::int64_t steps_ = kSearchSteps;
  Packing& best_;
  double target_ = 0;
  Counts left_;
  std::vector<std::size_t> order_;
  std::vector<std::size_t> owned_;  // Those that can take something.
  std::vector<double> owned_worth_from_{0};
  std::vector<Filled> chosen_;
  std::unordered_map<std::string, Decimal> seen_;
};

}  // namespace

double Valuation::lower_bound(const Counts& demand) const {
  // Shaved here, since the difference can be much smaller than the sums.
  return worth(demand, values) * (1 - 1e-9) -
         std::accumulate(owned_worth.begin(), owned_worth.end(), 0.0);
}

Valuation value_owned_bins(const Shelf& shelf, std::vector<double> values) {
  Valuation valuation{std::move(values), {}};
  Knapsack knapsack(shelf, shelf.demand());
  knapsack.set_values(valuation.values);
  for (const std::size_t bin : shelf.owned()) {
    valuation.owned_worth.push_back(knapsack.fill(bin).bound);
  }
  return valuation;
}

void search_exactly(const Shelf& shelf, const Valuation& valuation, Packing& best) {
  if (Search(shelf, valuation, best).run()) best.lower_bound = best.cost;
}

}  // namespace bidgate::planner::packing
