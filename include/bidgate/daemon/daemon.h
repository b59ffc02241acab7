#pragma once

#include <string>

namespace bidgate::daemon {

// Serves until SIGTERM or SIGINT. Throws InputError if it cannot start.
void serve(const std::string& config_path);

}  // namespace bidgate::daemon
