#pragma once

#include <vector>

#include "hold_book.h"

namespace bidgate::cluster {

// The live holds whose reservation the provider no longer has, of those made after `since`.
std::vector<LostBids> lost_bids(const StatusFetched& fetched, Time since,
                                const Inventory& inventory, const HoldBook& book,
                                const Overcommit& overcommit);

}  // namespace bidgate::cluster
