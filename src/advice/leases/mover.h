#pragma once

#include <optional>
#include <vector>

#include "bidgate/policy/reserve.h"
#include "bidgate/policy/trial.h"

namespace bidgate::advice {

// Puts the pod on the node, or with a sign of -1 takes it off.
void seat(const Pod& pod, policy::NodeView& node, std::int64_t sign);

struct Landing {
  policy::NodeId node = 0;
  std::vector<policy::NodeId> avoided;  // As in Remedy.
  bool unguarded = false;
};

// Where a deleted pod's replacement goes, as the webhook would choose.
struct Mover {
  const policy::Settings& settings;
  policy::Rooms rooms;
  bool steered = false;

  // Nothing unless it keeps its card and the rules, and strands no GPU. It is then put there.
  std::optional<Landing> land(const Pod& pod, policy::Trial& trial) const;
};

}  // namespace bidgate::advice
