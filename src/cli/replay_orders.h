#pragma once

#include "bidgate/cli/history.h"
#include "report/replay_report.h"

namespace bidgate::cli {

// `bidgate replay --orders`. It reads the config, its snapshot and the list, and nothing else.
OrdersReport replay_orders(const ReplayOptions& options);

}  // namespace bidgate::cli
