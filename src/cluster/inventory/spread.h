#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "bidgate/policy/cluster_view.h"

namespace bidgate::cluster {

using policy::NodeId;

// Spreads a crowd of pods over the nodes, as the scheduler will. Each pod has its own order of the
// nodes, from a hash of the two names, with GPU nodes last, and takes the first that has room.
//
// So the result follows from the nodes and pods alone, and one change moves few pods. The next
// pass need only ask whether a pod's node still has room, or one that has gained room comes first.
//
// A pass is survey(), then place() for each pod, in an order that is the same in every pass, and
// then end_pass().
class Spread {
 public:
  struct Choice {
    std::uint64_t rank = UINT64_MAX;  // Lower comes first.
    std::optional<NodeId> node;
  };

  struct Guest {
    Resources request;
    std::uint64_t hash = 0;
    std::optional<Choice> last;             // Nothing if it was not in the last pass.
    std::vector<std::int64_t> other_cards;  // As policy::other_cards() gives them.
  };

  static std::uint64_t hash_of(std::string_view name);

  void name_node(NodeId id, std::string_view name);
  void survey(const policy::ClusterView& view);
  // The caller adds the pod to that node's `pending`.
  std::optional<NodeId> place(Guest& guest, const policy::ClusterView& view);
  void end_pass();
  // For a pod that will not be in the next pass.
  void forget(Guest& guest);

 private:
  // A node as it was surveyed.
  struct Host {
    std::uint64_t hash = 0;
    Resources room;
    std::uint32_t hardware = 0;
    bool has_gpus = false;
    bool gained = false;
  };

  void note_gain(NodeId id);

  std::vector<Host> hosts_;     // By id.
  std::vector<NodeId> gained_;  // Those that may have room for a pod that last passed them over.
};

}  // namespace bidgate::cluster
