#include "covering_lp.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace bidgate::planner::packing {
namespace {

constexpr double kTiny = 1e-9;
constexpr std::size_t kBlock = 4;
// Between scans, only the patterns that gained are watched.
constexpr std::size_t kPivotsPerScan = 8;
constexpr std::size_t kKeptPerTenRows = 25;

// Most of the time goes here. Written in whole blocks, it gets vector instructions at -O2.
inline void add_scaled(std::vector<double>& sum, const std::vector<double>& part, double scale) {
  double* to = sum.data();
  for (const double *from = part.data(), *end = from + part.size(); from != end;
       from += kBlock, to += kBlock) {
    const std::array<double, kBlock> block{from[0], from[1], from[2], from[3]};
    to[0] += scale * block[0];
    to[1] += scale * block[1];
    to[2] += scale * block[2];
    to[3] += scale * block[3];
  }
}

}  // namespace

CoveringLp::CoveringLp(const Shelf& shelf, const Counts& demand)
    : shelf_(shelf), values_(demand.size()), inverse_(demand.size()) {
  for (std::size_t item = 0; item < demand.size(); ++item) {
    if (demand[item] > 0) items_.push_back(item);
  }
  direction_.resize((items_.size() + kBlock - 1) / kBlock * kBlock);
  for (const std::size_t item : items_) {
    const std::size_t bin = shelf.best_buy(item, demand[item]).value();
    const std::int64_t count = shelf.copies_in_bin(item, bin, demand[item]);
    const double each = 1 / static_cast<double>(count);
    // Unequal nudges keep the method from circling at a degenerate corner.
    const double nudge = 1e-7 * static_cast<double>(item + 1) / static_cast<double>(demand.size());
    inverse_[item] = direction_;
    inverse_[item][basis_.size()] = each;
    values_[item] = shelf.ticks(bin) * each;
    basis_.push_back({{bin, {{item, count}}}, (static_cast<double>(demand[item]) + nudge) * each});
    spare_.push_back({{bin, {{item, -1}}, 0}});
  }
}

bool CoveringLp::offer(const Filled& filled, double tolerance) {
  if (worth(filled.pattern, values_) <= shelf_.ticks(filled.bin) * (1 + tolerance)) return false;
  spare_.push_back({filled});
  return true;
}

// The steepest edge enters. It takes a fraction of the pivots that the largest gain would.
void CoveringLp::solve(double tolerance) {
  for (Spare& spare : spare_) spare.length = 0;
  std::vector<Spare*> gaining;
  for (std::size_t pivots = 0; pivots < 20 * basis_.size(); ++pivots) {
    std::erase_if(gaining, [&](Spare* spare) { return !gains(*spare, tolerance); });
    if (gaining.empty() || pivots % kPivotsPerScan == 0) {
      gaining.clear();
      for (Spare& spare : spare_) {
        if (gains(spare, tolerance)) gaining.push_back(&spare);
      }
    }
    Spare* best = nullptr;
    double steepest = 0;
    for (Spare* spare : gaining) {
      if (spare->length == 0) {
        find_direction(spare->filled.pattern);
        spare->length =
            std::transform_reduce(direction_.begin(), direction_.end(), direction_.begin(), 1.0);
      }
      const double slope = spare->gain * spare->gain / spare->length;
      if (slope > steepest) steepest = slope, best = spare;
    }
    if (best == nullptr || !enter(*best)) break;
  }
  forget_least_promising();
}

void CoveringLp::forget_least_promising() {
  const std::size_t kept = basis_.size() * kKeptPerTenRows / 10 + 10;
  if (spare_.size() <= kept) return;
  const auto promise = [&](const Spare& spare) {
    return spare.filled.copies == 0 ? std::numeric_limits<double>::max()
                                    : spare.gain / shelf_.ticks(spare.filled.bin);
  };
  std::vector<double> promises(spare_.size());
  std::ranges::transform(spare_, promises.begin(), promise);
  std::ranges::nth_element(promises, promises.begin() + static_cast<std::ptrdiff_t>(kept),
                           std::greater{});
  std::erase_if(spare_, [&](const Spare& spare) { return promise(spare) < promises[kept]; });
}

double CoveringLp::cost() const {
  double cost = 0;
  for (const auto& [filled, amount] : basis_) {
    cost += amount * shelf_.ticks(filled.bin) * static_cast<double>(filled.copies);
  }
  return cost;
}

bool CoveringLp::gains(Spare& spare, double tolerance) const {
  const double ticks = shelf_.ticks(spare.filled.bin);
  const double price = ticks * static_cast<double>(spare.filled.copies);
  spare.gain = worth(spare.filled.pattern, values_) - price;
  return spare.gain > price * tolerance + ticks * kTiny;
}

void CoveringLp::find_direction(const Pattern& pattern) {
  std::ranges::fill(direction_, 0);
  for (const auto& [item, count] : pattern) {
    add_scaled(direction_, inverse_[item], static_cast<double>(count));
  }
}

bool CoveringLp::enter(Spare& spare) {
  find_direction(spare.filled.pattern);
  std::optional<std::size_t> leaving;
  double move = std::numeric_limits<double>::max();
  for (std::size_t row = 0; row < basis_.size(); ++row) {
    if (basis_[row].amount < move * direction_[row] && direction_[row] > 100 * kTiny) {
      move = basis_[row].amount / direction_[row];
      leaving = row;
    }
  }
  if (!leaving) return false;

  const double scale = 1 / direction_[*leaving];
  std::ranges::reverse(items_);  // The columns that came last are still in the cache.
  for (const std::size_t item : items_) {
    const double pivot = inverse_[item][*leaving] * scale;
    if (std::abs(pivot) < 1e-14) continue;
    add_scaled(inverse_[item], direction_, -pivot);
    inverse_[item][*leaving] = pivot;
    values_[item] -= spare.gain * pivot;
  }
  for (std::size_t row = 0; row < basis_.size(); ++row) {
    basis_[row].amount = std::max(basis_[row].amount - direction_[row] * move, 0.0);
  }
  basis_[*leaving].amount = move;
  std::swap(basis_[*leaving].filled, spare.filled);
  spare.length = 0;
  return true;
}

}  // namespace bidgate::planner::packing
