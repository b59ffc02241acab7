#pragma once

// GET /v1/market and `bidgate market`. Prices are in USD a month: a whole order's, divided by its
// GPUs, or by its CPUs if it has none. A figure that too few owners stand behind is left out.

#include <vector>

#include "bidgate/api/json.h"
#include "bidgate/model/time.h"

namespace bidgate::api {

// Ours, on orders that have been leased or closed.
struct DecidedBids {
  std::int64_t won = 0, lost = 0, nobody_leased = 0;
};
BIDGATE_DESCRIBE(DecidedBids, won, lost, nobody_leased)

// The price that would have earned most.
struct BestPrice {
  Money price, low, high;
  Money rate;                        // What the market's `rate` would be at that price.
  std::int64_t percent_of_ours = 0;  // Without GPUs, every rate changes by this much.
  std::string confidence;            // "low", "medium" or "high"
  std::int64_t owners = 0;           // That it rests on.
  bool sells_out = false;
};
BIDGATE_DESCRIBE(BestPrice, price, low, high, rate, percent_of_ours, confidence, owners, sells_out)

// One GPU model, or all work without GPUs.
struct ProductMarket {
  std::string per;  // "gpu" or "cpu"
  std::optional<std::string> gpu_model;
  std::int64_t supply = 0;  // Our GPUs or CPUs.
  Money rate;               // In pricing.usd_per_month: of the model's commonest card, or of a CPU.
  std::int64_t leases = 0, owners = 0;
  std::optional<Money> lower_quartile, median, upper_quartile;  // Of winning bids.
  std::optional<Money> our_price;                               // The median, for the same orders.
  std::optional<std::int64_t> paid_ours_or_more_percent;
  DecidedBids bids;
  std::optional<std::int64_t> win_rate_percent;
  std::optional<BestPrice> best;
  std::string advice;
};
BIDGATE_DESCRIBE(ProductMarket, per, gpu_model, supply, rate, leases, owners, lower_quartile,
                 median, upper_quartile, our_price, paid_ours_or_more_percent, bids,
                 win_rate_percent, best, advice)

struct Market {
  Time from, to;
  std::int64_t orders = 0;  // On the whole network.
  std::vector<ProductMarket> markets;
  std::vector<std::string> notes;
};
BIDGATE_DESCRIBE(Market, from, to, orders, markets, notes)

}  // namespace bidgate::api
