#include "relaxation.h"

#include <algorithm>
#include <cmath>

#include "covering_lp.h"

namespace bidgate::planner::packing {
namespace {

constexpr int kMaxRounds = 3000;
constexpr std::int64_t kRelaxationSteps = 20;
// Pricing every bin is the dear part, so a round ends once it has this many new patterns.
constexpr std::size_t kPatternsPerRound = 2;

// The linear program, with a row for each item that is in demand.
class Master {
 public:
  Master(const Shelf& shelf, const Counts& demand) : shelf_(shelf), row_of_(demand.size()) {
    std::vector<double> wanted;
    std::vector<CoveringLp::Column> first;
    for (std::size_t item = 0; item < demand.size(); ++item) {
      if (demand[item] == 0) continue;
      row_of_[item] = items_.size();
      items_.push_back(item);
      wanted.push_back(static_cast<double>(demand[item]));
      const std::size_t bin = shelf.best_buy(item, demand[item]).value();
      first.push_back(keep({bin, {{item, shelf.copies_in_bin(item, bin, demand[item])}}}));
    }
    lp_.emplace(wanted, std::move(first));
  }

  void add(Filled filled) { lp_->add(keep(std::move(filled))); }

  std::vector<double> solve_for_values() {
    lp_->solve();
    std::vector<double> values(row_of_.size());
    for (std::size_t row = 0; row < items_.size(); ++row) {
      values[items_[row]] = std::max(lp_->prices()[row], 0.0);
    }
    return values;
  }

  std::vector<Relaxed::Share> shares() const {
    std::vector<Relaxed::Share> shares;
    const std::vector<double> amounts = lp_->amounts();
    for (std::size_t at = 0; at < amounts.size(); ++at) {
      if (amounts[at] < 1e-5) continue;
      shares.push_back({columns_[at].bin, columns_[at].pattern, amounts[at] + 1e-5});
    }
    std::ranges::stable_sort(shares, {}, [](const Relaxed::Share& share) {
      return std::floor(share.amount) - share.amount;
    });
    return shares;
  }

  std::vector<Filled> take_columns() { return std::move(columns_); }

 private:
  CoveringLp::Column keep(Filled filled) {
    CoveringLp::Column column{shelf_.ticks(filled.bin), {}};
    column.entries.reserve(filled.pattern.size());
    for (const Part& part : filled.pattern) {
      column.entries.emplace_back(row_of_[part.item], static_cast<double>(part.count));
    }
    columns_.push_back(std::move(filled));
    return column;
  }

  const Shelf& shelf_;
  std::vector<std::size_t> row_of_;
  std::vector<std::size_t> items_;
  std::vector<Filled> columns_;
  std::optional<CoveringLp> lp_;
};

}  // namespace

Relaxation::Relaxation(const Shelf& shelf)
    : shelf_(shelf),
      knapsack_(shelf),
      promising_(shelf.for_sale().rbegin(), shelf.for_sale().rend()) {}

Relaxed Relaxation::solve(const Counts& demand, const Effort& effort) {
  Master master(shelf_, demand);
  for (Filled& filled : known_) {
    for (Part& part : filled.pattern) part.count = std::min(part.count, demand[part.item]);
    std::erase_if(filled.pattern, [](const Part& part) { return part.count == 0; });
    if (filled.pattern.size() > 1) master.add(std::move(filled));
  }

  std::int64_t parts = effort.parts;
  std::vector<double> best_values(demand.size());
  for (int round = 0; round <= kMaxRounds; ++round) {
    std::vector<double> values = master.solve_for_values();
    std::size_t found = 0;
    // The most that each bin's contents could be worth, over its price.
    std::vector<std::pair<double, std::size_t>> ratios;
    for (auto bin = promising_.begin(); bin != promising_.end(); ++bin) {
      const double price = shelf_.ticks(*bin);
      Knapsack::Answer answer =
          knapsack_.solve(*bin, values, demand, price * (1 + effort.tolerance), kRelaxationSteps);
      ratios.emplace_back(answer.bound / price, *bin);
      if (answer.pattern.empty() || round == kMaxRounds) continue;
      master.add({*bin, std::move(answer.pattern)});
      std::rotate(promising_.begin(), bin, bin + 1);
      if (++found == kPatternsPerRound) break;
    }
    if (found > 0) continue;

    std::ranges::sort(ratios, std::greater{});
    double best_ratio = 0;
    for (auto [ratio, bin] : ratios) {
      const double price = shelf_.ticks(bin);
      const double close = std::max(best_ratio, 1 + effort.looseness);
      if (ratio > close && parts > 0 && round < kMaxRounds) {
        std::int64_t allowed = parts / 2 + 1;
        parts -= allowed;
        Knapsack::Answer answer = knapsack_.prove(
            bin, values, demand, price * (1 + effort.tolerance), price * close, allowed);
        parts += allowed - 1;
        ratio = std::min(ratio, answer.bound / price);
        if (!answer.pattern.empty()) {
          master.add({bin, std::move(answer.pattern)});
          ++found;
        }
      }
      best_ratio = std::max(best_ratio, ratio);
    }

    // Farley's bound.
    for (double& value : values) value = best_ratio > 0 ? value / best_ratio : 0;
    if (worth(demand, values) > worth(demand, best_values)) best_values = std::move(values);
    if (found == 0) break;
  }

  Relaxed relaxed{master.shares(), std::move(best_values)};
  known_ = master.take_columns();
  return relaxed;
}

std::vector<double> values_by_volume(const Shelf& shelf) {
  const std::size_t rows = shelf.dimensions();
  Vector asked{};
  for (std::size_t item = 0; item < shelf.items(); ++item) {
    asked = shelf.less(asked, item, -shelf.demand()[item]);
  }
  const auto column_of = [&](std::size_t bin) {
    CoveringLp::Column column{shelf.ticks(bin), {}};
    for (std::size_t row = 0; row < rows; ++row) {
      column.entries.emplace_back(row, std::min(shelf.capacity(bin)[row] / asked[row], 1.0));
    }
    return column;
  };

  // These first columns are too dear to stay.
  const double dear =
      shelf.ticks(shelf.for_sale().back()) * static_cast<double>(total(shelf.demand()));
  std::vector<CoveringLp::Column> first;
  first.reserve(rows);
  for (std::size_t row = 0; row < rows; ++row) first.push_back({dear, {{row, 1}}});
  CoveringLp lp(std::vector<double>(rows, 1), std::move(first));
  for (const std::size_t bin : shelf.for_sale()) lp.add(column_of(bin));
  lp.solve();

  double best_ratio = 1;
  for (const std::size_t bin : shelf.for_sale()) {
    double value = 0;
    for (const auto& [row, covers] : column_of(bin).entries) {
      value += std::max(lp.prices()[row], 0.0) * covers;
    }
    best_ratio = std::max(best_ratio, value / shelf.ticks(bin));
  }
  std::vector<double> values(shelf.items());
  for (std::size_t item = 0; item < shelf.items(); ++item) {
    for (std::size_t row = 0; row < rows; ++row) {
      values[item] +=
          std::max(lp.prices()[row], 0.0) * shelf.size(item)[row] / asked[row] / best_ratio;
    }
  }
  return values;
}

}  // namespace bidgate::planner::packing
