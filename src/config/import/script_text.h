#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "helm_values.h"

namespace bidgate::config {

inline constexpr std::string_view kScriptKey = "bidpricescript";

// As the chart installs it, or the one that bidgate's hook holds. Warns if there is none to read.
std::optional<std::string> script_in(HelmValues& values);

}  // namespace bidgate::config
