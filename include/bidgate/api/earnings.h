#pragma once

// GET /v1/earnings and `bidgate earnings`.

#include <vector>

#include "bidgate/api/json.h"

namespace bidgate::api {

struct Earnings {
  std::vector<std::string> notes;
};
BIDGATE_DESCRIBE(Earnings, notes)

}  // namespace bidgate::api
