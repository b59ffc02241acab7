#pragma once

#include "bidgate/api/demand.h"
#include "bidgate/journal/journal.h"
#include "bidgate/journal/story_store.h"

namespace bidgate::reports {

// What tenants ask for.
api::Demand report_demand(const journal::Journal& journal, Time since,
                          const journal::Progress& progress = {});

// Adds what never reached the hook. If the stories cannot be read, a note says so instead.
void add_missed(api::Demand& report, const journal::StoryStore& store, Time since,
                std::int64_t blocks_per_month, const journal::Progress& progress = {});

// For what Journal::declined_checks() returns.
std::string older_checks_note(std::int64_t checks);

}  // namespace bidgate::reports
