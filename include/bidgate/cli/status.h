#pragma once

#include "bidgate/cli/providers.h"

namespace bidgate::cli {

struct StatusOptions {
  ProviderOptions daemon;
  bool json = false;
};

// 0, or 2 if the daemon's view of the cluster cannot be trusted.
int run_status(const StatusOptions& options);

}  // namespace bidgate::cli
