#pragma once

#include "bidgate/setup/facts.h"

namespace bidgate::setup {

// Fills in who the caller is, and what the admin and the daemon may not do. It asks with reviews,
// which the API server does not store.
void read_rights(Kubernetes& cluster, Facts& facts);

}  // namespace bidgate::setup
