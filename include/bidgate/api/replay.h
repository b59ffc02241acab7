#pragma once

// `bidgate replay`, of a journal or of a list of orders.

#include "bidgate/api/json.h"
#include "bidgate/model/time.h"
#include "bidgate/policy/decision.h"

namespace bidgate::api {

struct Level {
  Rounded mean, at_end;
};
BIDGATE_DESCRIBE(Level, mean, at_end)

// From the recorded decisions.
struct Differences {
  std::int64_t total = 0, newly_bid = 0, newly_declined = 0, repriced = 0, otherwise_changed = 0;
};
BIDGATE_DESCRIBE(Differences, total, newly_bid, newly_declined, repriced, otherwise_changed)

struct JournalResults {
  std::int64_t earlier_leases = 0, assumed_leases = 0, outbid_leases = 0;
  Differences differences;
};
BIDGATE_DESCRIBE(JournalResults, earlier_leases, assumed_leases, outbid_leases, differences)

struct Results {
  std::int64_t bids = 0, gpu_bids = 0;
  Unwritten<std::int64_t> declined;
  std::map<policy::ReasonCode, std::int64_t> declines;
  std::int64_t leases = 0, gpu_leases = 0;
  Level gpus_leased, gpus_stranded, cpus_leased;
  Money revenue_usd, gpu_revenue_usd, cpu_only_revenue_usd, usd_per_month_at_end;
  std::optional<Flat<JournalResults>> of_journal;
};
BIDGATE_DESCRIBE(Results, bids, gpu_bids, declined, declines, leases, gpu_leases, gpus_leased,
                 gpus_stranded, cpus_leased, revenue_usd, gpu_revenue_usd, cpu_only_revenue_usd,
                 usd_per_month_at_end, of_journal)

struct SweepStep {
  std::int64_t cpu_millis = 0, memory_bytes = 0;
  Unwritten<bool> has_amounts;
  bool adaptive = false, current = false, recommended = false;
  Flat<Results> results;
};
BIDGATE_DESCRIBE(SweepStep, cpu_millis, memory_bytes, has_amounts, adaptive, current, recommended,
                 results)

struct JournalReplay {
  Time from, to;
  std::int64_t orders = 0;
  Results recorded;
  std::optional<Results> replayed;
  std::optional<std::vector<SweepStep>> sweep;
  std::vector<std::string> assumptions;
};
BIDGATE_DESCRIBE(JournalReplay, from, to, orders, recorded, replayed, sweep, assumptions)

struct OrdersReplay {
  double seconds = 0;
  std::int64_t orders = 0;
  Flat<Results> results;
  std::optional<std::vector<SweepStep>> sweep;
  std::vector<std::string> assumptions;
};
BIDGATE_DESCRIBE(OrdersReplay, seconds, orders, results, sweep, assumptions)

}  // namespace bidgate::api
