#include "bidgate/policy/cluster_view.h"

namespace bidgate::policy {

void NodeView::hold(const HeldShare& share, bool order_has_gpus) {
  held += share.amounts;
  if (!order_has_gpus) return;
  const auto known = std::ranges::find(gpu_bids, share.bid, &HeldShare::bid);
  if (known == gpu_bids.end()) return gpu_bids.push_back(share);
  known->amounts += share.amounts;
  if (known->amounts.pods == 0) gpu_bids.erase(known);
}

std::uint32_t intern(ClusterView& view, const Hardware& hardware) {
  const auto index = static_cast<std::uint32_t>(
      std::find(view.hardware.begin(), view.hardware.end(), hardware) - view.hardware.begin());
  if (index == view.hardware.size()) view.hardware.push_back(hardware);
  return index;
}

void describe_node(ClusterView& view, NodeId id, const Node& node) {
  std::int64_t labelled = 0;
  for (const InstalledCards& cards : node.hardware.cards) labelled += cards.count;

  NodeView& target = view.nodes.at(id);
  target.name = node.name;
  target.exclusion = node.exclusion;
  target.allocatable = node.allocatable;
  target.passthrough_gpus = node.passthrough_gpus;
  target.hardware = intern(view, node.hardware);
  target.installed_gpus = std::max(labelled, node.allocatable.gpus + node.passthrough_gpus);
}

}  // namespace bidgate::policy
