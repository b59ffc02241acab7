#pragma once

#include <string>
#include <vector>

#include "bidgate/policy/settings.h"
#include "price_script.h"

namespace bidgate::config {

// Where a config with these prices will not bid as the script does. Of the script it says only what
// holds for the stock version that it is nearest to, or for today's if there is no script.
std::vector<std::string> differences_from(const PriceScript& script, const policy::Pricing& pricing,
                                          bool has_allow_list);

}  // namespace bidgate::config
