#pragma once

// A pod in the policy's terms.

#include "bidgate/model/running_lease.h"
#include "bidgate/policy/cluster_view.h"

namespace bidgate::cluster {

// Holds do not count, since the scheduler knows nothing of them.
inline Resources room_for_pods(const policy::NodeView& node) {
  if (!node.eligible()) return {};
  // Field by field, since g++ does not inline a chain of Resources' operators.
  const auto left = [&](std::int64_t Resources::* field) {
    return std::max<std::int64_t>(node.allocatable.*field - node.used.*field - node.pending.*field,
                                  0);
  };
  return {left(&Resources::cpu_millis), left(&Resources::memory_bytes),
          left(&Resources::ephemeral_storage_bytes), left(&Resources::gpus),
          left(&Resources::pods)};
}

// Takes as much of the amounts as the node has room for.
void expect_what_fits(policy::NodeView& node, const Resources& amounts, const Devices& devices);

// Whether the node takes leases and has the pod's hardware, whatever its room.
bool could_run(const Pod& pod, const policy::NodeView& node, const policy::ClusterView& view);

// Whether passthrough cards are counted apart, and so get no bids.
bool keeps_cards_apart(const policy::ClusterView& view);

}  // namespace bidgate::cluster
