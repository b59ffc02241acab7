#pragma once

#include "bidgate/api/demand.h"

namespace bidgate::api {

inline std::string demand_json(const reports::DemandReport& report) {
  return to_json(demand_of(report));
}

}  // namespace bidgate::api
