#pragma once

#include "bidgate/api/market.h"
#include "buyers.h"

namespace bidgate::reports {

// Sets the market's `best` and `advice`. `typical` is our price for the median owner's order.
void advise(api::ProductMarket& market, const Product& product, const Buyers& buyers,
            UnitPrice typical, Duration period);

}  // namespace bidgate::reports
