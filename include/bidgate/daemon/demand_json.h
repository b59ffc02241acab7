#pragma once

#include <string>

#include "bidgate/history/demand.h"

namespace bidgate::daemon {

// The answer to GET /v1/demand, and what `bidgate demand` prints its tables from.
std::string demand_json(const history::DemandReport& report);

}  // namespace bidgate::daemon
