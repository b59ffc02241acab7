#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace bidgate::planner::packing {

// Minimises the cost of columns, taken in any fraction, whose sum covers each row's demand. It is
// the revised simplex method with a dense inverse, which suits a few hundred rows, and columns can
// be added between solves. Callers check what they make of its answers, so a rounding error here
// can cost quality, and never a wrong packing or a false bound.
class CoveringLp {
 public:
  struct Column {
    double cost = 0;
    std::vector<std::pair<std::size_t, double>> entries;  // By row.
  };

  // `first` has one column for each row, in order, that covers that row alone.
  CoveringLp(const std::vector<double>& demand, std::vector<Column> first);

  void add(Column column) { columns_.push_back(std::move(column)); }
  void solve();

  // What one more unit of each row's demand would cost.
  const std::vector<double>& prices() const { return prices_; }
  // How much of each column is taken, in the order added.
  std::vector<double> amounts() const;

 private:
  double reduced_cost(const Column& column) const;
  bool enter(std::size_t index, double reduced);

  std::size_t rows_;
  std::vector<Column> columns_;  // The first `rows_` of them are the rows' surpluses.
  std::vector<std::size_t> basis_;
  std::vector<double> levels_;
  std::vector<double> inverse_;  // By row.
  std::vector<double> prices_;
  std::vector<double> direction_;
};

}  // namespace bidgate::planner::packing
