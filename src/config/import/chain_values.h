#pragma once

#include "helm_values.h"
#include "outline.h"

namespace bidgate::config {

// Fills in the `chain` section with the provider's own node and address, or warns of what to add.
void import_chain(Outline& chain, HelmValues& values);

}  // namespace bidgate::config
