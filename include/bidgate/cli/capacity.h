#pragma once

#include <cstdint>
#include <string>

#include "bidgate/cli/providers.h"

namespace bidgate::cli {

struct CapacityOptions {
  ProviderOptions providers;
  std::int64_t gpus = 0;  // Only where one replica can get this many.
  std::string model;
  bool json = false;
};

// 0 if some provider has such a replica to lease, 1 if none has, and 2 if none answered.
int run_capacity(const CapacityOptions& options);

}  // namespace bidgate::cli
