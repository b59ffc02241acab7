#pragma once

#include <string>

#include "bidgate/cli/providers.h"

namespace bidgate::cli {

struct CheckOptions {
  std::string sdl;
  ProviderOptions providers;
  bool json = false;
};

// 0 if each of the SDL's placements gets a bid, 1 if not, and 2 if no provider answered.
int run_check(const CheckOptions& options);

}  // namespace bidgate::cli
