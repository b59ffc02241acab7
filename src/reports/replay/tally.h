#pragma once

// How a run adds up its Results.

#include <optional>

#include "bidgate/journal/record.h"
#include "bidgate/reports/results.h"

namespace bidgate::reports {

inline constexpr Resources kUsualReserve{8 * kMillisPerCpu, 32 * kGibibyte};

// The decision as the journal would have it, but for its order.
journal::Answered answer_of(const policy::Decision& decision, const policy::ClusterView& view);

void count(Results& results, const Order& order, const journal::Answered& answer);

Decimal paid_for(Duration time, Decimal usd_per_month);

struct PaidLease {
  Decimal usd_per_month;
  bool has_gpus = false;
  Time from;
  std::optional<Time> to;
};

// Counts the lease, and what it pays until `end`.
void earn(Results& results, const PaidLease& lease, Time end);

// Keeps the levels: each one's latest value, and its weighted mean.
class Meter {
 public:
  explicit Meter(const policy::GpuReserve& yardstick) : reserves_{.per_idle_gpu = yardstick} {}

  void measure(Results& results, const policy::ClusterView& view, double weight);

 private:
  policy::Reserves reserves_;
  double weights_ = 0;
};

}  // namespace bidgate::reports
