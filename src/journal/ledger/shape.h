#pragma once

#include "bidgate/journal/ledger_entries.h"
#include "bidgate/journal/record.h"

namespace bidgate::journal {

// Pods come a few at a time, and an update changes no amounts. So the fullest sight of a lease is
// kept, and with it the rates of that time.
void improve_shape(std::optional<LeaseShape>& shape, const RunningLease& running,
                   const policy::Settings& settings);

LeaseShape shape_of_bid(const Answered& bid, const policy::Settings& settings);
// Nothing until its order is known.
std::optional<LeaseShape> shape_of_story(const OrderStory& story, const policy::Settings& settings);

}  // namespace bidgate::journal
