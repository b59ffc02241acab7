#pragma once

#include <string>
#include <vector>

#include "bidgate/config/config.h"

namespace bidgate::config {

// What is valid, and yet unlikely to be meant. It looks whether the files named are there.
std::vector<std::string> warnings_about(const Config& config);

}  // namespace bidgate::config
