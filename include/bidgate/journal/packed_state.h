#pragma once

// A Cluster's SavedState in the journal's format, for another copy of the daemon to go on from.

#include <cstddef>
#include <string>
#include <string_view>

#include "bidgate/cluster/cluster.h"

namespace bidgate::journal {

// To fit, it leaves out the oldest of the reserve's leases, then ended holds, then the oldest.
std::string pack_state(cluster::SavedState state, std::size_t max_bytes);

// Throws InputError if it is damaged.
cluster::SavedState unpack_state(std::string_view packed);

}  // namespace bidgate::journal
