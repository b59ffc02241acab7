#pragma once

// The format of the ledger's records, under the rules of descriptions.h.

#include "bidgate/journal/ledger_entries.h"
#include "story_descriptions.h"

// clang-format off
namespace bidgate {

BIDGATE_DESCRIBE(BlockTime, height, time)

}  // namespace bidgate

namespace bidgate::journal {

BIDGATE_DESCRIBE(LeaseShape, pods, bound_pods, usd_per_month, gpu_costs)
BIDGATE_DESCRIBE(ChainTerms, network, price, created_height, closed_height, paid, usd_per_coin)
BIDGATE_DESCRIBE(LedgerLease, id, namespace_name, started, ended, bid_usd_per_month, shape, chain)
BIDGATE_DESCRIBE(GpuUse, leased, own, free, out_of_service)
BIDGATE_DESCRIBE(GpuMonth, observed, models)
BIDGATE_DESCRIBE(LedgerSummary, first_seen, watched_until, journal_until, gpus, network, blocks,
                 incomplete, networks_in_cluster)

}  // namespace bidgate::journal
// clang-format on
