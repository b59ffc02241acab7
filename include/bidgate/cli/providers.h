#pragma once

#include <string>
#include <vector>

namespace bidgate::cli {

// Whom a command asks. With none of the first three, it is $BIDGATE_URL or this machine's daemon.
struct ProviderOptions {
  std::vector<std::string> urls;
  std::string file;    // A URL on each line, and optionally that provider's token.
  std::string config;  // A daemon's config, for its address and token.
  std::string token;   // Either of these is for the one URL that there is.
  std::string token_file;
  std::string timeout = "10s";  // For each provider. They are all asked at once.
};

}  // namespace bidgate::cli
