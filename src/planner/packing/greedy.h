#pragma once

// Ways to a whole packing that fill one bin after another.

#include "relaxation.h"

namespace bidgate::planner::packing {

// Some bins, and the items that they leave.
struct Partial {
  std::vector<Filled> filled;
  Counts left;

  // Takes the pattern up to `copies` times, as far as the items last, and says how often.
  std::int64_t take(const Shelf& shelf, const Filled& one, std::int64_t copies);
};

// First-fit decreasing, in the owned bins, then those of `start`, then new ones. Items that no bin
// takes stay in `left`. Equal bins are handled as one, so counts do not add to the time.
Partial first_fit(const Shelf& shelf, Partial start);

// Fills each owned bin with the most valuable items that are left.
Partial fill_owned(const Shelf& shelf, std::vector<double> values);

// Buys the relaxation's whole bins, and says whether there were any.
bool take_whole_bins(const Shelf& shelf, const Relaxed& relaxed, Partial& partial);

// Buys the whole bins, then for what is left the best value for money, bin by bin. It does that a
// few times over with corrected values, unless it ends close to the relaxation's cost.
Partial round_off(const Shelf& shelf, const Relaxed& relaxed, Partial partial);

}  // namespace bidgate::planner::packing
