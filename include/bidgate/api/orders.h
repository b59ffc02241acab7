#pragma once

// GET /v1/orders, which `bidgate why` prints, and GET /v1/missed.

#include <vector>

#include "bidgate/api/decision.h"

namespace bidgate::api {

// Prices are for the whole order, per block. Whatever is not known is left out.
struct ChainOrder {
  std::string owner;
  std::string dseq;  // It may not fit a double.
  std::int64_t gseq = 0, oseq = 0;
  std::string outcome;
  Nullable<Decimal> winning_price;
  std::vector<Reason> reasons;
  std::optional<std::string> denom, winner;
  std::optional<Money> winning_usd_per_month;
  std::optional<Decimal> our_price;
  std::optional<Money> our_usd_per_month;
  bool our_bid_placed = false;
  std::optional<std::int64_t> rival_bids;
  std::optional<Decimal> lowest_rival_price;
  std::optional<Time> created, asked, leased, closed;
  std::optional<OrderTotals> request;
  std::vector<std::string> story;  // The same in a few sentences.
};
BIDGATE_DESCRIBE(ChainOrder, owner, dseq, gseq, oseq, outcome, winning_price, reasons, denom,
                 winner, winning_usd_per_month, our_price, our_usd_per_month, our_bid_placed,
                 rival_bids, lowest_rival_price, created, asked, leased, closed, request, story)

struct ChainOrders {
  std::vector<ChainOrder> orders;
  std::optional<std::string> lag;  // Why orders, or the newest outcomes, may be missing.
  std::vector<std::string> notes;
};
BIDGATE_DESCRIBE(ChainOrders, orders, lag, notes)

// Some lines for `replay --orders`.
struct MissedPage {
  std::vector<Json> lines;
  std::optional<std::string> next;
};
BIDGATE_DESCRIBE(MissedPage, lines, next)

}  // namespace bidgate::api
