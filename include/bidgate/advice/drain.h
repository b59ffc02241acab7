#pragma once

// Whether pods have somewhere to go.

#include <span>
#include <string>
#include <vector>

#include "bidgate/model/running_lease.h"
#include "bidgate/policy/settings.h"
#include "bidgate/policy/trial.h"

namespace bidgate::advice {

struct Rehoused {
  bool fits = false;
  std::string note;  // Why it does not fit, or what that depends on.
};

struct Drained {
  std::vector<Rehoused> leases;  // In the order given.
  std::vector<std::string> notes;
};

// Judges the leases' pods on the node together. If not all fit, the earlier leases go first.
Drained drain(policy::NodeId node, std::span<const RunningLease> leases,
              const policy::ClusterView& view, const policy::Settings& settings);

// What keeps a replica of this service off every eligible node, or nothing if one has room.
std::string why_nowhere(const Service& service, const policy::Trial& trial);

}  // namespace bidgate::advice
