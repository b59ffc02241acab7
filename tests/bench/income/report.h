#pragma once

#include <string>
#include <vector>

#include "loads.h"

namespace bidgate::bench {

// Means over the seeds, in USD a month.
struct Outcome {
  std::string provider;
  GpuLoad load;
  bool flood = false;
  double gpus_would_earn = 0;  // If all were always leased.
  double stock = 0;
  double best_fixed = 0;
  std::int64_t best_fixed_cpus = 0;
  double ours = 0;
  double standard_error = 0;  // Of ours less the best baseline's.

  double best() const { return std::max(stock, best_fixed); }
  bool meets_targets() const;
};

std::string table_header();
std::string table_row(const Outcome& outcome);

// Of those under a flood.
std::string income_chart(const std::vector<Outcome>& outcomes);

}  // namespace bidgate::bench
