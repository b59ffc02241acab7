#include "bidgate/policy/cluster_view.h"

namespace bidgate::policy {

void NodeView::hold(const HeldShare& share, bool order_has_gpus, const Devices& its_devices) {
  held += share.amounts;
  devices.held += its_devices;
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
  bool has_amd = node.amd_gpus > 0;
  bool has_nvidia = node.allocatable.gpus > node.amd_gpus.value_or(0);
  for (const auto& [card, count] : node.hardware.cards) {
    labelled += count;
    (card.vendor == kAmd ? has_amd : has_nvidia) = true;
  }

  NodeView& target = view.nodes.at(id);
  target.name = node.name;
  target.exclusion = node.exclusion;
  target.allocatable = node.allocatable;
  target.passthrough_gpus = node.passthrough_gpus;
  target.two_vendors = node.amd_gpus && has_amd && has_nvidia;
  target.slices = static_cast<std::uint16_t>(slices_per_card(node.allocatable.gpus, labelled));
  target.devices.allocatable = devices_in(node.amd_gpus.value_or(0), node.extended);
  target.hardware = intern(view, node.hardware);
  target.installed_gpus = std::max(labelled, node.allocatable.gpus + node.passthrough_gpus);
}

}  // namespace bidgate::policy
