#pragma once

#include <map>
#include <string>
#include <string_view>

#include "bidgate/model/decimal.h"
#include "helm_values.h"

namespace bidgate::config {

inline constexpr std::string_view kScriptKey = "bidpricescript";

// A rate that the script's own text sets.
struct ScriptRate {
  Decimal rate;
  bool fixed = false;  // If not, it is a default that the Helm value overrides.
};

// By the name of the Helm value, such as "price_target_cpu".
using ScriptRates = std::map<std::string, ScriptRate, std::less<>>;

// Warns unless the values hold a stock script. The script is never run, and never quoted.
ScriptRates inspect_script(HelmValues& values);

}  // namespace bidgate::config
