#pragma once

#include <string>

namespace bidgate::cli {

// An empty string was not given. The address and the token come from the config otherwise.
struct HookOptions {
  std::string url;
  std::string token;
  std::string token_file;
  std::string config;
  std::string fallback;
  bool values = false;
};

int run_hook(const HookOptions& options);

}  // namespace bidgate::cli
