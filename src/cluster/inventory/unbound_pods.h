#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "spread.h"

namespace bidgate::cluster {

using NodeIds = std::unordered_map<std::string, NodeId>;

// The lease pods that have no node yet, and where they are expected. That follows from the nodes
// and pods as they are now, so a cluster that is rebuilt from them expects the same.
class UnboundPods {
 public:
  // Both pass over any other pod. One is removed as it was added.
  void add(const Pod& pod);
  void remove(const Pod& pod);
  // For each id that is new, or passes to another node.
  void name_node(NodeId id, const std::string& name);

  // Adds each pod to the `pending` of the node that it will most likely get, and leaves out one
  // that fits nowhere. The scheduler knows nothing of holds, so they may have to move afterwards.
  void expect(policy::ClusterView& view, const NodeIds& ids, const policy::Settings& settings);

 private:
  struct Waiting : Spread::Guest {
    Devices devices;
    bool passthrough = false;
    std::optional<NodeId> preferred_id;
    std::uint64_t looked_up_at = 0;  // The namings_ that preferred_id is from.
    // Last, since a walk seldom reads them.
    std::string preferred_node;
    std::string name;
    Hardware needs;
  };
  // Every event walks them all, which takes twice as long in a tree.
  using Queue = std::vector<std::unique_ptr<Waiting>>;

  // Where the pod is in the queue, or belongs.
  Queue::iterator place_of(const Resources& request, const std::string& name);
  // Expects those that have room where they were steered, and returns the others.
  std::vector<Waiting*> follow_steering(policy::ClusterView& view, const NodeIds& ids);
  static void place_as_leases(const std::vector<Waiting*>& pods, policy::ClusterView& view,
                              const policy::Settings& settings);
  void spread(const std::vector<Waiting*>& pods, policy::ClusterView& view);

  Queue pods_;  // The hardest to place come first.
  Spread spread_;
  std::uint64_t namings_ = 0;
};

}  // namespace bidgate::cluster
