#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "inventory/inventory.h"

namespace bidgate::cluster {

// What another pod means for where a new one can go.
struct Neighbour {
  std::string lease;
  std::string node;
  ReplicaGroup group = 0;
  std::uint32_t interconnect_group = 0;
  Extended extended;

  static Neighbour like(const Pod& pod, const std::string& node) {
    return {pod.namespace_name, node, group_of(pod), pod.interconnect_group, pod.extended};
  }
};

// The scheduler's tests of a node that no order tells of: the pod's selectors, required affinity
// and anti-affinity, and extended resources. The pod and the inventory must outlive it.
class NodeFilter {
 public:
  // As if the lease's pod named `replaced` had gone.
  NodeFilter(const Pod& pod, const Inventory& inventory, std::string_view replaced = {});

  // Whether other pods can make a node fail these tests.
  static bool minds_neighbours(const Pod& pod) {
    return !pod.extended.empty() || (pod.constraints && !pod.constraints->anti_affinity.empty());
  }

  // For a pod that is on its way to a node, and that the inventory does not have yet.
  void expect(const Neighbour& other);
  bool allows(NodeId id) const;

 private:
  void keep_away_from(const Neighbour& other);
  bool has_extended_resources(NodeId id) const;

  const Pod& pod_;
  const Inventory& inventory_;
  std::set<NodeLabel> barred_;                // Nodes with one of these labels.
  std::map<std::string, Extended> expected_;  // By node, beyond what its bound pods take.
};

}  // namespace bidgate::cluster
