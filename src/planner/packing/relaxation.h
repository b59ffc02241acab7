#pragma once

#include <optional>
#include <vector>

#include "covering_lp.h"

namespace bidgate::planner::packing {

// The cheapest way to hold a demand in bins for sale, if bins could be bought in fractions.
struct Relaxed {
  std::vector<Share> shares;  // The largest first.
  // A value for each item, in ticks, such that no bin's contents are worth more than its price.
  // So the demand's worth is a lower bound on its cost.
  std::vector<double> proven;
  // The values that the shares were chosen by. They are the better guide, and bound nothing.
  std::vector<double> values;
  double cost = 0;
};

// Each is a part of a price or a cost, but for the splits.
struct Effort {
  double tolerance = 0;     // A pattern must gain more to be of use.
  double stall = 0;         // A few rounds must save more, to be followed by another.
  double looseness = 0;     // How far below the cost a first bound may stay. Later ones get more.
  std::int64_t splits = 0;  // For all the proofs of a bound together.
};

// Column generation (Gilmore and Gomory): a linear program picks among the patterns known so far,
// and a knapsack over its values finds better ones. Some bin for sale must take each item of the
// demand. Work ends early if the bound reaches `enough` ticks.
Relaxed relax(const Shelf& shelf, const Counts& demand, const Effort& effort,
              std::optional<double> enough = std::nullopt);

// Values with the guarantee of Relaxed::proven, in little time however many items there are. Each
// bin's price is spread over its dimensions, and an item is worth the least that it pays in any.
// The spread follows the values of similar items in the same bins. It is weak for large items.
std::vector<double> values_by_volume(const Shelf& shelf, const Shelf& similar,
                                     const std::vector<double>& similar_values);

}  // namespace bidgate::planner::packing
