#pragma once

#include "bidgate/policy/price.h"

namespace bidgate::policy {

// The rate for a GPU of a service that has no node.
Decimal unplaced_gpu_rate(const Service& service, Unplaced which, const ClusterView& view,
                          const Pricing& pricing);

}  // namespace bidgate::policy
