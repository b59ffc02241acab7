#pragma once

// A provider that restarts takes a while to list its open bids again, so they must not be taken for
// lost. A fetch that merely failed must not keep lost bids held.

#include <optional>

#include "bidgate/cluster/cluster.h"

namespace bidgate::cluster {

// Says whether the record changed.
bool note_failure(ProviderRecord& provider, Time now);

// The status can end the holds made after the time that this returns, and none if there is none.
std::optional<Time> note_answer(ProviderRecord& provider, const StatusFetched& fetched, Time now);

}  // namespace bidgate::cluster
