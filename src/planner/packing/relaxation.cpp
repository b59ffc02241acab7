#include "relaxation.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "knapsack.h"

namespace bidgate::planner::packing {
namespace {

constexpr std::size_t kMaxRounds = 1000;
constexpr std::size_t kStallRounds = 5;
constexpr double kMemory = 0.7;  // The weight of the earlier rounds in the mean of the values.
constexpr int kFillsPerRound = 3;
constexpr std::size_t kOtherBinsPerRound = 3;
constexpr std::int64_t kOtherBinSplits = 10;
constexpr std::size_t kItemsPerNewPattern = 7;
constexpr int kSwapTries = 6;
constexpr std::int64_t kFirstSplits = 250;
constexpr double kMaxLooseness = 0.01;

class Generator {
 public:
  Generator(const Shelf& shelf, const Counts& demand, const Effort& effort,
            std::optional<double> enough)
      : shelf_(shelf),
        demand_(demand),
        effort_(effort),
        enough_(enough.value_or(std::numeric_limits<double>::infinity())) {}

  Relaxed run() {
    double looseness = effort_.looseness;
    std::int64_t splits = std::min(kFirstSplits, effort_.splits);
    for (std::int64_t left = effort_.splits; splits <= left;) {
      generate();
      left -= splits;
      if (!prove(splits)) splits = std::min(4 * splits, left);
      if (splits == 0 || bound() >= std::min(lp_.cost() / (1 + looseness), enough_)) break;
      looseness = std::min(2 * looseness, kMaxLooseness);
    }
    lp_.solve(0);
    Relaxed relaxed{{}, proven_, values_, lp_.cost()};
    for (const auto& [filled, amount] : lp_.shares()) {
      if (filled.copies > 0 && amount >= 1e-5) relaxed.shares.push_back({filled, amount + 1e-5});
    }
    std::ranges::stable_sort(relaxed.shares, std::greater{}, &Share::amount);
    return relaxed;
  }

 private:
  double bound() const { return worth(demand_, proven_); }

  // Adds patterns until none is found, or they no longer save much.
  void generate() {
    std::vector<double> costs;
    for (double memory = 0; costs.size() < kMaxRounds && bound() < enough_;) {
      lp_.solve(effort_.tolerance);
      // The program's values swing from round to round. Their mean gives better patterns, and a
      // much better bound.
      for (std::size_t item = 0; item < values_.size(); ++item) {
        values_[item] = memory * values_[item] + (1 - memory) * std::max(lp_.values()[item], 0.0);
      }
      costs.push_back(lp_.cost());
      if (costs.size() > kStallRounds &&
          costs[costs.size() - 1 - kStallRounds] < costs.back() * (1 + effort_.stall)) {
        return;
      }
      if (costs.back() > enough_ && costs.size() % kStallRounds == 0) prove(0);
      const bool found = find_patterns(memory == 0);
      if (!found && memory == 0) return;
      memory = found ? kMemory : 0;
    }
  }

  // Fills the bins in use and a few others in turn, or with `insist`, as many as it takes.
  bool find_patterns(bool insist) {
    knapsack_.set_values(values_);
    const double beat = 1 + effort_.tolerance;
    std::size_t found = 0;
    std::vector<std::optional<double>> bounds(shelf_.problem().bins.size());
    const auto fill = [&](std::size_t bin, std::int64_t splits) {
      if (bounds[bin]) return;
      for (int times = 0; times < kFillsPerRound; ++times) {
        const auto [patterns, bound] = knapsack_.solve(bin, beat, splits);
        bounds[bin] = bound;
        if (patterns.empty()) return;
        if (lp_.offer(patterns.back(), effort_.tolerance)) ++found;
        knapsack_.discount(patterns.back());
      }
    };
    const std::span<const Share> shares = lp_.shares();
    for (const Share& share : shares) {
      if (share.filled.copies > 0) fill(share.filled.bin, 0);
    }
    const std::vector<std::size_t>& bins = shelf_.for_sale();
    for (std::size_t tried = 0; tried < bins.size(); ++tried) {
      if (tried >= kOtherBinsPerRound && (found > 0 || !insist)) break;
      fill(bins[bins.size() - 1 - next_bin_++ % bins.size()], kOtherBinSplits);
    }

    // Where bins hold few items, the better patterns are mostly a swap away from those in use.
    Filled near;
    for (std::size_t tried = 0; tried < shares.size(); ++tried) {
      if (found > shares.size() / kItemsPerNewPattern) break;
      const Filled& filled = shares[next_share_++ % shares.size()].filled;
      if (filled.copies == 0 || bounds[filled.bin] <= beat) continue;
      near = filled;
      knapsack_.improve(near, kSwapTries);
      if (lp_.offer(near, effort_.tolerance)) ++found;
    }
    return found > 0;
  }

  // Farley's bound: values are scaled down by the most that any bin's contents exceed its price.
  // Says whether the splits were enough, in that a pattern it found explains most of that excess.
  bool prove(std::int64_t splits) {
    knapsack_.set_values(values_);
    const auto [found, most] = knapsack_.solve(shelf_.for_sale(), 1 + effort_.tolerance, splits);
    std::vector<double> scaled = values_;
    for (double& value : scaled) value = most > 0 ? value / most : 0;
    if (worth(demand_, scaled) > bound()) proven_ = std::move(scaled);
    for (const Filled& filled : found) lp_.offer(filled, effort_.tolerance);
    return !found.empty() &&
           worth(found.back().pattern, values_) / shelf_.ticks(found.back().bin) > (1 + most) / 2;
  }

  const Shelf& shelf_;
  const Counts& demand_;
  Effort effort_;
  double enough_;
  CoveringLp lp_{shelf_, demand_};
  Knapsack knapsack_{shelf_, demand_};
  std::vector<double> values_ = std::vector<double>(demand_.size());
  std::vector<double> proven_ = values_;
  std::size_t next_bin_ = 0;
  std::size_t next_share_ = 0;
};

}  // namespace

Relaxed relax(const Shelf& shelf, const Counts& demand, const Effort& effort,
              std::optional<double> enough) {
  return Generator(shelf, demand, effort, enough).run();
}

std::vector<double> values_by_volume(const Shelf& shelf, const Shelf& similar,
                                     const std::vector<double>& similar_values) {
  Knapsack knapsack(similar, similar.demand());
  knapsack.set_values(similar_values);
  std::vector<double> values(shelf.items());
  for (std::size_t item = 0; item < values.size(); ++item) {
    if (shelf.demand()[item] > 0) values[item] = shelf.ticks(shelf.for_sale().back());
  }
  for (const std::size_t bin : shelf.for_sale()) {
    // A bin that takes none of the similar items has its price spread evenly.
    Vector rates = knapsack.prices_of(bin);
    for (std::size_t at = 0; at < shelf.dimensions(); ++at) rates[at] += 1e-6;
    const double scale = shelf.ticks(bin) / std::accumulate(rates.begin(), rates.end(), 0.0);
    for (std::size_t at = 0; at < shelf.dimensions(); ++at) {
      rates[at] *= scale / std::max(shelf.capacity(bin)[at], 1.0);
    }
    for (std::size_t item = 0; item < values.size(); ++item) {
      const double pays = dot(rates, shelf.size(item), shelf.dimensions());
      if (pays < values[item] && shelf.copies_in_bin(item, bin, 1) > 0) values[item] = pays;
    }
  }
  return values;
}

}  // namespace bidgate::planner::packing
