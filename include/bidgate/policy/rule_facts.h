#pragma once

// What the table of rules says about each reason.

#include "bidgate/policy/reason.h"
#include "bidgate/policy/settings.h"

namespace bidgate::policy {

// Whether it goes untested while the view is in doubt.
bool needs_nodes(ReasonCode code);

// Whether it stops a bid in this mode, or is only recorded.
bool stops_bid(ReasonCode code, Mode mode);

}  // namespace bidgate::policy
