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
  // Whether any order could get a bid now. A banner goes by this, and not by `status`: with every
  // node cordoned or full, the daemon itself is well.
  bool bidding = true;
  std::optional<std::string> why_not_bidding;  // "no node can take a lease: 3 are cordoned"
};
BIDGATE_DESCRIBE(Health, status, mode, cluster, last_order, checks, bidding, why_not_bidding)

}  // namespace bidgate::api
