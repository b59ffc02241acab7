#pragma once

#include <vector>

#include "bidgate/cluster/cluster.h"
#include "hold_book.h"

namespace bidgate::cluster {

// The live holds whose reservation the provider no longer has, of those made after `since`.
// It brings `stuck` up to date.
std::vector<LostBids> lost_bids(const StatusFetched& fetched, Time since,
                                const Inventory& inventory, const HoldBook& book,
                                const Overcommit& overcommit, std::vector<InactiveLeases>& stuck);

// A lease that has just become Ready still has its bid's entry in `pending`.
void note_ready(const Resources& totals, std::vector<InactiveLeases>& stuck);

}  // namespace bidgate::cluster
