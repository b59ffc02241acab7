#pragma once

// GET /v1/earnings and `bidgate earnings`. Every query parameter may be left out:
//   from=2026-01, to=2026-03   The first and last month, in UTC. By default, the last twelve.
//   owner=akash1...            Only that owner's leases. There is no `gpu_time` then.
//   limit=50                   How many owners are listed, from 0 to 1000.
//   format=csv                 A download, with a row for each month, GPU model and owner.
//   after=akash1...            With format=csv: the page of owners that follows this one.
// It needs neither the journal nor the chain: the notes say what is missing.

#include <vector>

#include "bidgate/api/json.h"
#include "bidgate/model/time.h"

namespace bidgate::api {

// Each is a sum of the CSV's rows, so all totals agree to the cent.
struct Earned {
  Money usd;             // The sum of the next three.
  Money usd_from_chain;  // The chain's price and blocks, or what it finally paid.
  Money usd_from_bids;   // The price that was bid, for as long as the lease's namespace was there.
  Money usd_from_rates;  // The configured rates, for a lease whose price is not known.
  Money estimated_usd;   // The last two, and what the chain paid in AKT.
  bool estimated = false;
  std::int64_t leases = 0;
};
BIDGATE_DESCRIBE(Earned, usd, usd_from_chain, usd_from_bids, usd_from_rates, estimated_usd,
                 estimated, leases)

// Over the time that bidgate was watching the cluster. Installed is the sum of the next three.
struct GpuTime {
  Rounded installed_gpu_hours, leased_gpu_hours;
  Rounded own_gpu_hours;  // Taken by pods that are no tenant's.
  Rounded idle_gpu_hours;
  Rounded out_of_service_gpu_hours;  // The part of idle that was unhealthy, cordoned or the like.
  std::int64_t idle_percent = 0;
};
BIDGATE_DESCRIBE(GpuTime, installed_gpu_hours, leased_gpu_hours, own_gpu_hours, idle_gpu_hours,
                 out_of_service_gpu_hours, idle_percent)

// A lease with several models is shared among them by their rates, and counts once for each.
struct ModelEarnings {
  // "h100"; "none" for leases without GPUs; "unknown" for unlabelled GPUs and unseen leases.
  std::string gpu_model;
  Flat<Earned> earned;
  std::optional<GpuTime> gpu_time;  // If any were installed.
};
BIDGATE_DESCRIBE(ModelEarnings, gpu_model, earned, gpu_time)

struct MonthEarnings {
  std::string month;  // "2026-01"
  Flat<Earned> earned;
  std::optional<GpuTime> gpu_time;
  Rounded hours;             // Of the month, so far.
  Rounded unobserved_hours;  // Of those, how many `gpu_time` leaves out.
  std::vector<ModelEarnings> models;
};
BIDGATE_DESCRIBE(MonthEarnings, month, earned, gpu_time, hours, unobserved_hours, models)

struct OwnerEarnings {
  std::string owner;
  Flat<Earned> earned;
};
BIDGATE_DESCRIBE(OwnerEarnings, owner, earned)

struct Earnings {
  Time from, to;
  Earned total;
  std::optional<GpuTime> gpu_time;
  std::vector<MonthEarnings> months;  // Oldest first, from the first that has a record.
  std::vector<ModelEarnings> models;  // Those that earned most come first, as do owners.
  std::int64_t owner_count = 0;
  std::vector<OwnerEarnings> owners;
  std::optional<Earned> other_owners;  // Those past the limit, together.
  std::vector<std::string> notes;
};
BIDGATE_DESCRIBE(Earnings, from, to, total, gpu_time, months, models, owner_count, owners,
                 other_owners, notes)

}  // namespace bidgate::api
