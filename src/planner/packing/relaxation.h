#pragma once

#include "knapsack.h"
#include "shelf.h"

namespace bidgate::planner::packing {

// The cheapest way to hold a demand in bins for sale, if bins could be bought in fractions.
struct Relaxed {
  struct Share {
    std::size_t bin = 0;
    Pattern pattern;
    double amount = 0;
  };

  std::vector<Share> shares;  // The largest fraction first.
  // A value for each item, in ticks, such that no bin's contents are worth more than its price.
  // So the demand's worth is a lower bound on its cost.
  std::vector<double> values;
};

struct Effort {
  double tolerance = 0;    // A pattern must gain more than this part of its price to be of use.
  double looseness = 0;    // A bin's bound may exceed its price by this part of it.
  std::int64_t parts = 0;  // For all calls to Knapsack::prove together.
};

// Column generation (Gilmore and Gomory): a linear program picks among the patterns known so far,
// and a knapsack over its prices finds better ones. Patterns are kept from one demand to the next.
class Relaxation {
 public:
  explicit Relaxation(const Shelf& shelf);

  // Some bin for sale must take each item of the demand.
  Relaxed solve(const Counts& demand, const Effort& effort);

 private:
  const Shelf& shelf_;
  Knapsack knapsack_;
  std::vector<Filled> known_;
  std::vector<std::size_t> promising_;  // The bins for sale, those of the latest use first.
};

// Values with the same guarantee as Relaxed's, from a price for each dimension. They are weaker
// for large items, and take next to no time however many items there are.
std::vector<double> values_by_volume(const Shelf& shelf);

}  // namespace bidgate::planner::packing
