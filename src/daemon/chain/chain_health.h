#pragma once

#include <functional>

#include "bidgate/daemon/context.h"
#include "chain_thread.h"

namespace bidgate::daemon {

// Adds the health checks and the metrics of the follower. `latest` gives null while it is off.
void monitor_chain(Context& context, const std::function<const ChainReport*()>& latest);

}  // namespace bidgate::daemon
