#pragma once

#include <string>

namespace bidgate::cli {

struct ConfigOptions {
  std::string file;  // "-" is standard input.
  bool json = false;
};

// Exits 1 for a config that is not valid, and 2 for a file that cannot be read.
int run_config_check(const ConfigOptions& options);

int run_config_import(const ConfigOptions& options);

}  // namespace bidgate::cli
