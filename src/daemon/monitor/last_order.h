#pragma once

#include <optional>

#include "bidgate/daemon/context.h"

namespace bidgate::daemon {

// When the hook last asked, as far as the journal tells.
std::optional<Time> last_order_before_start(const Context& context);

}  // namespace bidgate::daemon
