#pragma once

// What paid leases have shown of one GPU model, and what follows for its idle GPUs.

#include <cstdint>
#include <string>
#include <vector>

#include "bidgate/model/time.h"
#include "bidgate/policy/cluster_view.h"

namespace bidgate::policy {

// The names are checksums: they need only be told apart.
struct PaidLease {
  Time started;
  std::uint32_t name = 0;
  std::uint32_t owner = 0;
  Resources per_gpu;

  auto operator<=>(const PaidLease&) const = default;
};

struct GpuHistory {
  std::string model;
  Time first_seen;
  Time changed;  // When `leased` last did.
  std::int64_t leased = 0;
  std::int64_t leased_seconds = 0;  // Of all its GPUs until then. Older ones count for less.
  std::vector<PaidLease> leases;    // Each recent owner's latest, oldest first.

  void set_leased(std::int64_t gpus, Time now);
  // Says whether the lease is new, and recent enough to count.
  bool add(const PaidLease& lease);
  // Whether those two could have made it.
  bool valid() const;

  bool operator==(const GpuHistory&) const = default;
};

// The cluster's GPUs of one model.
struct GpuSupply {
  std::int64_t gpus = 0;  // That are leased, or could be.
  Decimal rate;           // Of the dearest, for a month.
  Resources share;        // The most that one has of its node.
};

GpuForecast forecast(const GpuHistory& history, const GpuSupply& supply, const Pricing& pricing,
                     Time now);

// The most of a node's `whole` that its GPUs keep on the strength of the forecast.
Resources most_kept(Resources whole, const GpuForecast& forecast);

}  // namespace bidgate::policy
