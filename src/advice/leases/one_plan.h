#pragma once

#include <set>

#include "bidgate/advice/unstrand.h"
#include "mover.h"

namespace bidgate::advice {

// What closing a lease is taken to cost a node.
enum class Cost : std::uint8_t {
  Whole,
  Shared,       // With the other nodes that it is on.
  LessItsGpus,  // As if those were leased again at once.
};

struct Strategy {
  std::vector<std::size_t> order;  // Of the nodes.
  std::set<std::size_t> closed_first;
  Cost cost = Cost::Whole;
};

UnstrandPlan plan_by(const Strategy& strategy, std::span<const StrandedOn> nodes,
                     std::span<const PricedLease> leases, const policy::ClusterView& view,
                     const Mover& mover);

}  // namespace bidgate::advice
