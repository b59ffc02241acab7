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
  std::vector<PaidLease> leases;    // The recent ones, oldest first.

  void set_leased(std::int64_t gpus, Time now);
  // Says whether the lease is new, and recent enough to count.
  bool add(const PaidLease& lease);
  // Whether those two could have made it.
  bool valid() const;

  bool operator==(const GpuHistory&) const = default;
};

// `gpus` is how many of the model are leased or could be, and `rate` what one earns in a month.
GpuForecast forecast(const GpuHistory& history, std::int64_t gpus, Decimal rate,
                     const Pricing& pricing, Time now);

// The most of a node's `whole` that its GPUs keep on the strength of the forecast.
Resources most_kept(Resources whole, const GpuForecast& forecast);

}  // namespace bidgate::policy
