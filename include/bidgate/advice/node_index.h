#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>

#include "bidgate/policy/cluster_view.h"

namespace bidgate::advice {

// Finds a view's nodes by name, but not those that are Absent. The view must outlive it.
class NodeIndex {
 public:
  explicit NodeIndex(const policy::ClusterView& view) {
    for (policy::NodeId id = 0; id < view.nodes.size(); ++id) {
      if (view.nodes[id].exclusion != Exclusion::Absent) ids_.emplace(view.nodes[id].name, id);
    }
  }

  std::optional<policy::NodeId> find(std::string_view name) const {
    const auto found = ids_.find(name);
    return found == ids_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  std::unordered_map<std::string_view, policy::NodeId> ids_;
};

}  // namespace bidgate::advice
