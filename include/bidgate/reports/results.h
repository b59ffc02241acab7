#pragma once

// The figures of runs, of a journal or of a list of orders.

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "bidgate/policy/decision.h"

namespace bidgate::reports {

struct Level {
  double mean = 0;  // Over time.
  double at_end = 0;
};

struct Results {
  std::int64_t orders = 0;
  std::int64_t bids = 0;
  std::int64_t gpu_bids = 0;
  std::map<policy::ReasonCode, std::int64_t> declines;
  std::int64_t leases = 0;
  std::int64_t gpu_leases = 0;
  Level gpus_leased;
  Level gpus_stranded;
  Level cpus_leased;
  Decimal revenue_usd;      // What the leases paid within the period.
  Decimal gpu_revenue_usd;  // The part from leases with GPUs, their CPU and memory included.
  Decimal usd_per_month;    // Of those that still run at its end.

  // The rest is for a journal alone.
  std::int64_t earlier_leases = 0;  // Of `leases`, those from bids before the period.
  std::int64_t assumed_leases = 0;  // And those that never ran.
  std::int64_t outbid_leases = 0;   // Recorded ones that a dearer bid loses.

  // Against the recorded decisions.
  std::int64_t newly_bid = 0;
  std::int64_t newly_declined = 0;
  std::int64_t repriced = 0;
  std::int64_t otherwise_changed = 0;  // Other reasons, or other nodes.

  std::int64_t differences() const {
    return newly_bid + newly_declined + repriced + otherwise_changed;
  }
};

// What stranded GPUs are counted against: the amounts of this reserve, or usual ones if it names
// none. It is fixed, since by its own measure no reserve would strand any.
policy::GpuReserve yardstick_for(const policy::GpuReserve& reserve);

// Which GPU reserves to compare with a config's own, and which of them to recommend.
struct Sweep {
  struct Step {
    std::shared_ptr<const policy::Settings> settings;
    Results results;

    const policy::GpuReserve& reserve() const { return settings->reserve.per_idle_gpu; }
  };

  // With no results yet.
  explicit Sweep(const policy::Settings& own);

  // The most revenue. Of those within 1% of it, the nearest to the current. None without revenue.
  std::optional<std::size_t> recommended() const;

  // Rising from no reserve. An adaptive one that has no amounts comes last.
  std::vector<Step> steps;
  std::size_t current = 0;
};

}  // namespace bidgate::reports
