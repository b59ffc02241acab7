#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "bidgate/policy/cluster_view.h"

namespace bidgate::policy {

// A view as it would be with a few nodes changed. The view itself is never touched, and must
// outlive the trial. A view converts to a trial with no changes, which allocates nothing, and a
// copy shares the changes until it makes one of its own.
//
//   Trial trial = view;
//   trial.change(id).pending += request;
//   place_won(order, trial, settings);
class Trial {
 public:
  Trial(const ClusterView& view) : view_(&view) {}

  // For all but the nodes and what bids hold, which are to be read from the trial.
  const ClusterView& view() const { return *view_; }
  const Held& held() const { return changes_ && changes_->held ? *changes_->held : view_->held; }
  NodeId node_count() const { return static_cast<NodeId>(view_->nodes.size()); }
  const NodeView& node(NodeId id) const { return changes_ ? maybe_changed(id) : view_->nodes[id]; }
  // Calls visit(id, node) for each. With no changes, that is as quick as a pass over the view.
  template <typename Visit>
  void for_each_node(const Visit& visit) const {
    const bool unchanged = !changes_;
    NodeId id = 0;
    for (const NodeView& original : view_->nodes) {
      visit(id, unchanged ? original : maybe_changed(id));
      ++id;
    }
  }

  // The trial's own copy of the node. References to its nodes last until the next change.
  NodeView& change(NodeId id);
  // As if every open bid were lost.
  Trial without_holds() const;

 private:
  struct Changes {
    std::vector<std::uint32_t> slots;  // By id: its place in `nodes`, from 1, or 0 if unchanged.
    std::vector<NodeView> nodes;
    std::optional<Held> held;
  };

  const NodeView& maybe_changed(NodeId id) const;
  Changes& own_changes();

  const ClusterView* view_;
  std::shared_ptr<Changes> changes_;
};

}  // namespace bidgate::policy
