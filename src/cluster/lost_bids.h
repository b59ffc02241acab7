#pragma once

#include <vector>

#include "hold_book.h"

namespace bidgate::cluster {

// The live holds whose reservation the provider no longer has.
std::vector<HoldId> lost_bids(const StatusFetched& fetched, const Inventory& inventory,
                              const HoldBook& book);

}  // namespace bidgate::cluster
