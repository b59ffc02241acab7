#pragma once

#include "bidgate/model/objects.h"
#include "fields.h"

namespace bidgate::kube {

// Sets the fields that only leases' pods have. `pod.request` must be what its spec asks for.
void describe_lease_pod(const text::Field& object, const akash::Labels& labels, Pod& pod);

}  // namespace bidgate::kube
