#pragma once

#include "bidgate/api/demand.h"
#include "bidgate/journal/journal.h"

namespace bidgate::reports {

// What tenants ask for.
api::Demand report_demand(const journal::Journal& journal, Time since,
                          const journal::Progress& progress = {});

}  // namespace bidgate::reports
