#pragma once

// GET /v1/demand and `bidgate demand`.

#include <vector>

#include "bidgate/api/json.h"
#include "bidgate/model/time.h"

namespace bidgate::api {

// Kept apart, since anyone can post an order or a check, and only a lease is paid for.
struct Counts {
  std::int64_t asked = 0, leased = 0, declined_checks = 0;
};
BIDGATE_DESCRIBE(Counts, asked, leased, declined_checks)

struct Bucket {
  std::string label;
  Nullable<std::int64_t> up_to;
  Flat<Counts> counts;
};
BIDGATE_DESCRIBE(Bucket, label, up_to, counts)

// Replicas by an amount.
struct Histogram {
  std::string name, title;
  std::vector<Bucket> buckets;  // Without the empty ones at either end.

  static constexpr std::array kMayLack{"name"};
};
BIDGATE_DESCRIBE(Histogram, name, title, buckets)

// An order counts under each rule that it failed, even if observe mode bid on it.
struct Declines {
  std::string code;
  Flat<Counts> counts;
};
BIDGATE_DESCRIBE(Declines, code, counts)

struct WinRate {
  Money up_to_usd_per_month;
  std::int64_t bids = 0, won = 0;
};
BIDGATE_DESCRIBE(WinRate, up_to_usd_per_month, bids, won)

// The bids of one kind, by their price for a CPU or a GPU.
struct WinRates {
  std::string per;
  std::optional<std::string> gpu_model;
  std::vector<WinRate> prices;

  static constexpr std::array kMayLack{"per"};
};
BIDGATE_DESCRIBE(WinRates, per, gpu_model, prices)

struct MeanAmounts {
  std::int64_t cpu_millis = 0, memory_bytes = 0;
  double gpus = 0;
};
BIDGATE_DESCRIBE(MeanAmounts, cpu_millis, memory_bytes, gpus)

// The mean of the samples in one stretch of time.
struct UsePoint {
  Time time;
  std::int64_t nodes = 0;
  MeanAmounts allocatable, requested;

  static constexpr std::array kMayLack{"time"};
};
BIDGATE_DESCRIBE(UsePoint, time, nodes, allocatable, requested)

struct SizeUse {
  std::string name;
  std::vector<UsePoint> points;
};
BIDGATE_DESCRIBE(SizeUse, name, points)

struct MissedCause {
  std::string code, subject;
};
BIDGATE_DESCRIBE(MissedCause, code, subject)

// The orders that have just these causes. One with no cause is all that is not listed.
struct MissedGroup {
  std::string remedy;
  std::vector<MissedCause> causes;
  std::int64_t orders = 0, leased = 0, owners = 0;
  Money usd_per_month;
};
BIDGATE_DESCRIBE(MissedGroup, remedy, causes, orders, leased, owners, usd_per_month)

// The network's orders that never reached the hook.
struct Missed {
  Time from, to;
  std::int64_t network_orders = 0, orders = 0;
  std::int64_t not_running = 0, not_checked = 0;  // These are in no group, and not in `orders`.
  std::vector<MissedGroup> groups;                // The most income first.
  std::vector<std::string> notes;
};
BIDGATE_DESCRIBE(Missed, from, to, network_orders, orders, not_running, not_checked, groups, notes)

struct Demand {
  Time from, to;
  std::int64_t orders = 0, bids = 0;
  std::int64_t declined = 0, leases = 0;
  std::int64_t declined_checks = 0, orders_not_recorded = 0;
  std::vector<Histogram> histograms;
  std::vector<Declines> declines;  // The commonest first.
  std::vector<WinRates> win_rates;
  std::vector<SizeUse> node_sizes;
  std::optional<Missed> missed;  // If the chain is followed.
  std::vector<std::string> notes;

  static constexpr std::array kMayLack{"orders_not_recorded"};
};
BIDGATE_DESCRIBE(Demand, from, to, orders, bids, declined, leases, declined_checks,
                 orders_not_recorded, histograms, declines, win_rates, node_sizes, missed, notes)

}  // namespace bidgate::api
