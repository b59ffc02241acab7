#pragma once

#include "bidgate/policy/settings.h"
#include "given.h"

namespace bidgate::config {

// The rates that price each card as the stock script does. It compares names letter for letter,
// so a mapping that is spelt otherwise than orders are only ever counts as the highest price.
policy::Rates import_gpu_mappings(const Given& list);

}  // namespace bidgate::config
