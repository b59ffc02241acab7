#pragma once

#include <span>
#include <vector>

#include "shelf.h"

namespace bidgate::planner::packing {

// Some bins of one kind with the same contents, bought in any fraction.
struct Share {
  Filled filled;
  double amount = 0;
};

// The cheapest shares that cover a demand, among the patterns that it was given. It is the revised
// simplex method with a dense inverse, which suits a few hundred items. Callers check what they
// make of its answers, so a rounding error here can cost quality, and never a wrong packing or a
// false bound.
class CoveringLp {
 public:
  // It starts with a pattern for each item alone. Some bin for sale must take each.
  CoveringLp(const Shelf& shelf, const Counts& demand);

  // Takes a pattern of items in demand, if it gains more than `tolerance` of its price.
  bool offer(const Filled& filled, double tolerance);
  // Until no pattern gains that much. It then forgets the least promising.
  void solve(double tolerance);

  double cost() const;
  // What one more of each item would cost.
  const std::vector<double>& values() const { return values_; }
  // One for each item in demand. Some are of no copies, or have no amount.
  std::span<const Share> shares() const { return basis_; }

 private:
  // A pattern outside the basis. An item's surplus is -1 of it in no copies of a bin: free.
  struct Spare {
    Filled filled;
    double gain = 0;
    double length = 0;  // Of its direction, squared, as first measured in this solve.
  };

  void forget_least_promising();
  bool gains(Spare& spare, double tolerance) const;
  void find_direction(const Pattern& pattern);
  bool enter(Spare& spare);

  const Shelf& shelf_;
  std::vector<std::size_t> items_;  // Those in demand.
  std::vector<double> values_;
  std::vector<Share> basis_;
  std::vector<Spare> spare_;
  std::vector<std::vector<double>> inverse_;  // A column for each item in demand.
  std::vector<double> direction_;
};

}  // namespace bidgate::planner::packing
