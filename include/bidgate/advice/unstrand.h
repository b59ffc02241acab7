#pragma once

// Who strands GPUs, and the moves and closures that would free them.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "bidgate/model/running_lease.h"
#include "bidgate/policy/reserve.h"

namespace bidgate::advice {

// For how many GPUs the share takes what they lack, of the resource where that is most. So two
// leases that each use up another resource both count.
double gpus_stranded_by(const Resources& share, const policy::NodeView& node,
                        const policy::ClusterView& view, const policy::Rooms& rooms);

// The idle GPUs that could be sold now, whatever open bids come to.
std::int64_t leasable_gpus(const policy::NodeView& node, const policy::ClusterView& view,
                           const policy::Rooms& rooms);

struct StrandedOn {
  policy::NodeId node = 0;
  std::int64_t gpus = 0;  // Whole ones that could be sold if the node had room for them.
  Resources per_gpu;      // What a typical lease takes with each.
  Decimal usd_per_month;  // Of that lease.
};

// Those that have tenants first, and then by the income at stake.
std::vector<StrandedOn> stranded_nodes(const policy::ClusterView& view,
                                       const policy::Settings& settings);

struct PricedLease {
  RunningLease running;
  Decimal usd_per_month;
};

struct Remedy {
  std::size_t lease = 0;
  bool close = false;
  std::vector<std::string> pods;  // Those that move.
  std::vector<std::string> from, to;
  // Other nodes that must be closed to the pods meanwhile, since they would strand GPUs there.
  std::vector<std::string> avoided;
  bool unguarded = false;  // There were too many of those to list.
};

struct Relief {
  std::int64_t freed_gpus = 0;
  Decimal gained;       // A month, once they are leased, with any that closed leases had.
  std::string why_not;  // Why the rest stay stranded.
};

struct UnstrandPlan {
  std::vector<Remedy> steps;  // Each may depend on those before it.
  std::vector<Relief> nodes;  // In the order given.
  Decimal gained, lost;
  bool cut_short = false;  // Not every plan was tried.
};

// Seeks the plan that earns most, and then the one that moves the fewest leases. `steered` says
// that the webhook will choose each moved pod's node.
UnstrandPlan plan_unstrand(std::span<const StrandedOn> nodes, std::span<const PricedLease> leases,
                           const policy::ClusterView& view, const policy::Settings& settings,
                           bool steered);

}  // namespace bidgate::advice
