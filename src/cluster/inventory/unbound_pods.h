#pragma once

#include <map>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "spread.h"

namespace bidgate::cluster {

using NodeIds = std::unordered_map<std::string, NodeId>;

// The lease pods that have no node yet, and where they are expected. That follows from the nodes
// and pods as they are now, so a cluster that is rebuilt from them expects the same.
class UnboundPods {
 public:
  // Both pass over any other pod.
  void add(const Pod& pod);
  void remove(const Pod& pod);
  void name_node(NodeId id, const std::string& name) { spread_.name_node(id, name); }

  // Adds each pod to the `pending` of the node that it will most likely get, and leaves out one
  // that fits nowhere. The scheduler knows nothing of holds, so they may have to move afterwards.
  void expect(policy::ClusterView& view, const NodeIds& ids, const policy::Settings& settings);

 private:
  struct Waiting : Spread::Guest {
    bool passthrough = false;
    std::string preferred_node;
    Hardware needs;
  };
  using Key = std::tuple<std::int64_t, Resources, std::string>;

  static Key key_of(const Pod& pod);
  // Expects those that have room where they were steered, and returns the others.
  std::vector<Waiting*> follow_steering(policy::ClusterView& view, const NodeIds& ids);
  static void place_as_leases(const std::vector<Waiting*>& pods, policy::ClusterView& view,
                              const policy::Settings& settings);
  void spread(const std::vector<Waiting*>& pods, policy::ClusterView& view);

  std::map<Key, Waiting, std::greater<>> pods_;  // The hardest to place come first.
  Spread spread_;
};

}  // namespace bidgate::cluster
