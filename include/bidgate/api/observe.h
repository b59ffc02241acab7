#pragma once

// GET /v1/observe and `bidgate observe`.

#include <vector>

#include "bidgate/api/json.h"

namespace bidgate::api {

struct Observed {
  std::vector<std::string> notes;
};
BIDGATE_DESCRIBE(Observed, notes)

}  // namespace bidgate::api
