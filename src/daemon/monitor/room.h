#pragma once

#include <vector>

#include "bidgate/daemon/live_cluster.h"
#include "bidgate/daemon/metrics.h"

namespace bidgate::daemon {

// The cluster's room, nodes and idle GPUs. It passes over every node, so keep it off the state
// thread. Nothing in it names a node.
std::vector<Metric> room_metrics(const ViewCopy& copy);

}  // namespace bidgate::daemon
