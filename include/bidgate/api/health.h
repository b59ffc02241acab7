#pragma once

// GET /health.

#include <string>
#include <string_view>
#include <vector>

#include "bidgate/api/json.h"
#include "bidgate/model/time.h"
#include "bidgate/policy/settings.h"

namespace bidgate::api {

struct HealthCheck {
  std::string name;
  std::string_view status;
  bool ok = false;
  std::string message;
};
BIDGATE_DESCRIBE(HealthCheck, name, status, ok, message)

struct Health {
  std::string_view status;  // The worst of the checks'.
  policy::Mode mode{};
  std::string_view cluster;
  Nullable<Time> last_order;
  std::vector<HealthCheck> checks;
};
BIDGATE_DESCRIBE(Health, status, mode, cluster, last_order, checks)

}  // namespace bidgate::api
