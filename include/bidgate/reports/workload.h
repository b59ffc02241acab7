#pragma once

// Where `bidgate plan` learns what is wanted.

#include <string>
#include <string_view>

#include "bidgate/journal/journal.h"
#include "bidgate/journal/story_store.h"
#include "bidgate/planner/workload.h"

namespace bidgate::reports {

// Adds the SDL or the Kubernetes manifests in `yaml`. Throws InputError with the line and cause.
void read_needs(const std::string& file, std::string_view yaml, const Overcommit& overcommit,
                planner::Needs& needs);

// Adds the orders that were declined only for lack of room, and with `checks`, such checks too.
// An order that its owner sent again counts once, and not at all if it was leased in the end.
// `stories` may be null. They add what others leased and we missed only for lack of room.
void add_declined(const journal::Journal& journal, const journal::StoryStore* stories, Time since,
                  bool checks, planner::Needs& needs, const journal::Progress& progress = {});

}  // namespace bidgate::reports
