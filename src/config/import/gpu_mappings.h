#pragma once

#include "bidgate/policy/settings.h"
#include "helm_values.h"

namespace bidgate::config {

inline constexpr std::string_view kGpuMappingsKey = "price_target_gpu_mappings";

// The rates that price each card as the stock script does. It compares names letter for letter,
// so a mapping that is spelt otherwise than orders are only ever counts as the highest price.
policy::Rates import_gpu_mappings(HelmValues& values);

}  // namespace bidgate::config
