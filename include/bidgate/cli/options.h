#pragma once

// What the flags of several commands share.

#include <string>
#include <vector>

#include "bidgate/model/input_error.h"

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

// Calls `parser` on a flag's value, and puts `prefix` in front of its InputError.
template <typename Parser>
auto parse_flag(const std::string& prefix, const std::string& value, Parser parser) {
  try {
    return parser(value);
  } catch (const InputError& error) {
    throw InputError(prefix + ": " + error.what());
  }
}

}  // namespace bidgate::cli
