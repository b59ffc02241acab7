#pragma once

#include <string>

#include "bidgate/reports/demand.h"

namespace bidgate::api {

// The answer to GET /v1/demand, and what `bidgate demand` prints its tables from.
std::string demand_json(const reports::DemandReport& report);

}  // namespace bidgate::api
