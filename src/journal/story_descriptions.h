#pragma once

// The format of the chain journal's records, under the rules of descriptions.h.

#include "bidgate/model/chain.h"
#include "descriptions.h"

// clang-format off
namespace bidgate {

BIDGATE_DESCRIBE(OrderId, owner, number)
BIDGATE_DESCRIBE(Coins, denom, amount)
BIDGATE_DESCRIBE(Cause, code, subject, message)
BIDGATE_DESCRIBE(HookCall, time, order, price, reasons, hold)
BIDGATE_DESCRIBE(ChainLease, provider, ours, price, started, ended, cards)
BIDGATE_DESCRIBE(OrderStory, id, created, seen_created, order, causes, call, our_bid,
                 our_bid_closed, rival_bids, lowest_rival, lease, closed, usd_per_coin)
BIDGATE_DESCRIBE(ChainPosition::Span, from, to)
BIDGATE_DESCRIBE(ChainPosition, network, height, block_time, first_block_time, blocks_missed,
                 running, calls)

}  // namespace bidgate
// clang-format on
