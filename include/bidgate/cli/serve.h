#pragma once

#include <string>

namespace bidgate::cli {

struct ServeOptions {
  std::string config;
};

int run_serve(const ServeOptions& options);

}  // namespace bidgate::cli
