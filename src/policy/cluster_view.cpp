#include "bidgate/policy/cluster_view.h"

namespace bidgate::policy {

void NodeView::hold(const HeldShare& share, bool order_has_gpus) {
  held += share.amounts;
  std::vector<HeldShare>& bids = order_has_gpus ? gpu_bids : cpu_bids;
  auto known = std::ranges::lower_bound(bids, share.bid, {}, &HeldShare::bid);
  if (known == bids.end() || known->bid != share.bid) {
    // A node without GPUs has none to strand, and may have thousands of small bids.
    if (!order_has_gpus && (installed_gpus == 0 || share.amounts.pods < 0)) return;
    known = bids.insert(known, {share.bid});
  }
  known->amounts += share.amounts;
  if (known->amounts.pods <= 0) bids.erase(known);
}

std::uint32_t intern(ClusterView& view, const Hardware& hardware) {
  const auto index = static_cast<std::uint32_t>(std::ranges::find(view.hardware, hardware) -
                                                view.hardware.begin());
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
