#pragma once

// Missed demand: the network's orders that never reached the hook.

#include "bidgate/api/demand.h"
#include "bidgate/api/orders.h"
#include "bidgate/journal/journal.h"
#include "bidgate/journal/story_store.h"

namespace bidgate::reports {

// The causes that give the order a row, sorted. Empty if it is not known to have missed the hook,
// or nothing can be done about it.
std::vector<Cause> missed_for(const OrderStory& story);

// Of the orders that were posted from then on. docs/history.md has the method.
api::Missed report_missed(const journal::StoryStore& store, Time since,
                          std::int64_t blocks_per_month, const journal::Progress& progress = {});

// About a mebibyte of those orders, as order_file.h has them. The last page ends with the time of
// the last block, if one has been read. Any other has a `next`, which start_of_page() turns into
// the next `since`.
api::MissedPage list_missed(const journal::StoryStore& store, Time since);
Time start_of_page(const std::string& next);

}  // namespace bidgate::reports
