#include "pod_needs.h"

#include "bidgate/policy/placement.h"

namespace bidgate::cluster {

void expect_what_fits(policy::NodeView& node, const Resources& amounts, const Devices& devices) {
  const Resources taken = amounts.at_most(room_for_pods(node));
  if (taken == Resources{}) return;
  node.expect(taken, Devices::capped(std::min<std::int64_t>(devices.amd_gpus, taken.gpus),
                                     devices.rdma_units));
}

bool could_run(const Pod& pod, const policy::NodeView& node, const policy::ClusterView& view) {
  return node.eligible() &&
         policy::suits(view.hardware[node.hardware], service_like(pod.request, pod.needs));
}

bool keeps_cards_apart(const policy::ClusterView& view) {
  return std::ranges::any_of(
      view.nodes, [](const policy::NodeView& node) { return node.passthrough_gpus > 0; });
}

}  // namespace bidgate::cluster
