#pragma once

#include <string>

#include "bidgate/config/config.h"

namespace bidgate::daemon {

// Waits for any writer of the config, its token or its secret, and logs that. Throws InputError.
config::Config load_first_config(const std::string& path);

}  // namespace bidgate::daemon
