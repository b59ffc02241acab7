#pragma once

#include <string>
#include <vector>

#include "bidgate/cli/options.h"
#include "bidgate/model/time.h"
#include "bidgate/net/url.h"

namespace bidgate::cli {

struct Provider {
  net::Url url;
  std::string token;  // Only ever one that was given for this URL.

  std::string name() const { return url.target == "/" ? url.origin() : url.str(); }
};

// Whose token $BIDGATE_TOKEN is. A command for strangers' providers must not hand it to them.
enum class EnvironmentToken : std::uint8_t { ForOwnDaemon, ForAnyUrl };

// At least one. Both throw InputError.
std::vector<Provider> list_providers(const ProviderOptions& options, EnvironmentToken use);
Duration timeout_of(const ProviderOptions& options);

}  // namespace bidgate::cli
