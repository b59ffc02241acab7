#include "covering_lp.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace bidgate::planner::packing {
namespace {

constexpr double kTiny = 1e-9;

}  // namespace

CoveringLp::CoveringLp(const std::vector<double>& demand, std::vector<Column> first)
    : rows_(demand.size()), inverse_(rows_ * rows_), direction_(rows_) {
  for (std::size_t row = 0; row < rows_; ++row) columns_.push_back({0, {{row, -1}}});
  for (std::size_t row = 0; row < rows_; ++row) {
    const double covers = first[row].entries.front().second;
    // Unequal nudges keep the method from circling at a degenerate corner.
    const double nudge = 1e-7 * static_cast<double>(row + 1) / static_cast<double>(rows_);
    basis_.push_back(rows_ + row);
    levels_.push_back((demand[row] + nudge) / covers);
    inverse_[row * rows_ + row] = 1 / covers;
    prices_.push_back(first[row].cost / covers);
    columns_.push_back(std::move(first[row]));
  }
}

void CoveringLp::solve() {
  for (std::size_t pivots = 0; pivots < 20 * rows_; ++pivots) {
    std::size_t entering = 0;
    double best_gain = 0;
    for (std::size_t at = 0; at < columns_.size(); ++at) {
      const double scale = columns_[at < rows_ ? rows_ + at : at].cost;
      const double gain = -reduced_cost(columns_[at]) / scale;
      if (gain > best_gain) best_gain = gain, entering = at;
    }
    if (best_gain < kTiny || !enter(entering, reduced_cost(columns_[entering]))) return;
  }
}

std::vector<double> CoveringLp::amounts() const {
  std::vector<double> amounts(columns_.size() - rows_);
  for (std::size_t row = 0; row < rows_; ++row) {
    if (basis_[row] >= rows_) amounts[basis_[row] - rows_] = std::max(levels_[row], 0.0);
  }
  return amounts;
}

double CoveringLp::reduced_cost(const Column& column) const {
  double cost = column.cost;
  for (const auto& [row, covers] : column.entries) cost -= prices_[row] * covers;
  return cost;
}

bool CoveringLp::enter(std::size_t index, double reduced) {
  std::size_t leaving = rows_;
  double move = std::numeric_limits<double>::infinity();
  for (std::size_t row = 0; row < rows_; ++row) {
    double fall = 0;
    for (const auto& [at, covers] : columns_[index].entries) {
      fall += inverse_[row * rows_ + at] * covers;
    }
    direction_[row] = fall;
    if (fall > 100 * kTiny && std::max(levels_[row], 0.0) < move * fall) {
      move = std::max(levels_[row], 0.0) / fall;
      leaving = row;
    }
  }
  if (leaving == rows_) return false;

  double* const pivot_row = &inverse_[leaving * rows_];
  const double scale = 1 / direction_[leaving];
  for (std::size_t at = 0; at < rows_; ++at) {
    pivot_row[at] *= scale;
    prices_[at] += reduced * pivot_row[at];
  }
  for (std::size_t row = 0; row < rows_; ++row) {
    const double fall = direction_[row];
    if (row == leaving || std::abs(fall) < kTiny * kTiny) continue;
    levels_[row] -= fall * move;
    double* const target = &inverse_[row * rows_];
    for (std::size_t at = 0; at < rows_; ++at) target[at] -= fall * pivot_row[at];
  }
  levels_[leaving] = move;
  basis_[leaving] = index;
  return true;
}

}  // namespace bidgate::planner::packing
