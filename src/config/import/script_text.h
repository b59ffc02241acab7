#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "bidgate/config/import.h"
#include "helm_values.h"

namespace bidgate::config {

// As the chart installs it, or the one that bidgate's hook holds. Warns if there is none to read.
std::optional<std::string> script_in(HelmValues& values);

}  // namespace bidgate::config
