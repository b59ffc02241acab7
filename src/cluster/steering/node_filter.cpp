#include "node_filter.h"

#include <algorithm>

namespace bidgate::cluster {
namespace {

std::int64_t amount_of(const std::string& name, const Extended& amounts) {
  const auto found = amounts.find(name);
  return found == amounts.end() ? 0 : found->second;
}

}  // namespace

NodeFilter::NodeFilter(const Pod& pod, const Inventory& inventory, std::string_view replaced)
    : pod_(pod), inventory_(inventory) {
  if (!minds_neighbours(pod)) return;
  inventory.pods().for_each_bound_in(pod.namespace_name, [&](const Pod& other) {
    if (other.name != replaced) return keep_away_from(Neighbour::like(other, other.node));
    for (const auto& [name, amount] : other.extended) expected_[other.node][name] -= amount;
  });
  for (const auto& [key, other] : inventory.pods().unbound()) {
    expect(Neighbour::like(other, other.preferred_node));
  }
}

void NodeFilter::expect(const Neighbour& other) {
  keep_away_from(other);
  for (const auto& [name, amount] : other.extended) expected_[other.node][name] += amount;
}

bool NodeFilter::allows(NodeId id) const {
  const policy::NodeView& node = inventory_.view().nodes[id];
  const NodeLabels& labels = inventory_.traits_of(id).labels;
  const auto carries = [&](const NodeLabel& label) {
    return value_on(node.name, labels, label.key) == label.value;
  };
  return (!pod_.constraints || pod_.constraints->selects(node.name, labels)) &&
         std::ranges::none_of(barred_, carries) && has_extended_resources(id);
}

void NodeFilter::keep_away_from(const Neighbour& other) {
  if (!pod_.constraints || other.lease != pod_.namespace_name) return;
  for (const auto& [key, service, interconnect_group] : pod_.constraints->anti_affinity) {
    const std::optional<NodeId> id = inventory_.find_node(other.node);
    if (!id || (service != 0 && service != other.group) ||
        (interconnect_group != 0 && interconnect_group != other.interconnect_group)) {
      continue;
    }
    if (const auto value = value_on(other.node, inventory_.traits_of(*id).labels, key)) {
      barred_.insert({key, *value});
    }
  }
}

bool NodeFilter::has_extended_resources(NodeId id) const {
  const policy::NodeView& node = inventory_.view().nodes[id];
  const Inventory::Traits& traits = inventory_.traits_of(id);
  // How many GPUs are free is the placement's concern, but it goes by labels for their vendor.
  if (traits.amd_gpus && (pod_.amd_gpus > *traits.amd_gpus ||
                          pod_.request.gpus - pod_.amd_gpus >
                              node.allocatable.gpus + node.passthrough_gpus - *traits.amd_gpus)) {
    return false;
  }
  return std::ranges::all_of(pod_.extended, [&](const auto& wanted) {
    const auto& [name, amount] = wanted;
    const auto expected = expected_.find(node.name);
    return amount + amount_of(name, inventory_.pods().extended_on(node.name)) +
               (expected == expected_.end() ? 0 : amount_of(name, expected->second)) <=
           amount_of(name, traits.extended);
  });
}

}  // namespace bidgate::cluster
