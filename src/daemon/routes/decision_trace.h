#pragma once

#include "bidgate/daemon/live_cluster.h"

namespace bidgate::daemon {

// Logs how an order was decided, at the debug level: the order, each rule's result, the nodes, and
// the parts of the price.
void log_trace(const Decided& decided, const policy::Settings& settings);

}  // namespace bidgate::daemon
