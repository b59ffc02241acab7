#pragma once

#include "shelf.h"

namespace bidgate::planner::packing {

// What bounds the cost of any part of the demand: see Relaxed::proven.
struct Valuation {
  std::vector<double> values;
  std::vector<double> owned_worth;  // The most that each of Shelf::owned() could hold.

  double lower_bound(const Counts& demand) const;
};

Valuation value_owned_bins(const Shelf& shelf, std::vector<double> values);

// Branch and bound over whole bins, for small demands. It replaces `best` with anything cheaper
// that it finds. If it finishes, nothing is cheaper still, and the bound rises to the cost.
void search_exactly(const Shelf& shelf, const Valuation& valuation, Packing& best);

}  // namespace bidgate::planner::packing
