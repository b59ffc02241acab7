#pragma once

#include "bidgate/daemon/report_worker.h"
#include "bidgate/reports/leases.h"

namespace bidgate::daemon {

// For the worker's own thread.
reports::LeaseSources lease_sources(Context& context, const ReportWorker& worker);

}  // namespace bidgate::daemon
