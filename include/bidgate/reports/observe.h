#pragma once

#include "bidgate/api/observe.h"
#include "bidgate/journal/journal.h"

namespace bidgate::reports {

// What enforcing would have cost and protected, over the orders from `since` on that came in
// observe mode. It reads the journal once, and the ledger beside it. Throws InputError.
api::Observed report_observed(const journal::Journal& journal, Time since,
                              const journal::Progress& progress = {});

}  // namespace bidgate::reports
