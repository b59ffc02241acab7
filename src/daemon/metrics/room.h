#pragma once

#include <vector>

#include "bidgate/daemon/figures.h"
#include "bidgate/daemon/gate.h"

namespace bidgate::daemon {

// The cluster's room, nodes and idle GPUs. It passes over every node, so keep it off the state
// thread. Nothing in it names a node.
std::vector<Figure> room_figures(const ViewCopy& copy);

}  // namespace bidgate::daemon
