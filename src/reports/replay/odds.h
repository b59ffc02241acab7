#pragma once

#include "bidgate/reports/replay.h"

namespace bidgate::reports {

const Odds& odds_for(const Order& order, const Assumptions& assumptions);

// How often a bid of `price` wins, if one of `usual` always does. Both are in USD a month.
double chance_at(Decimal price, Decimal usual, const Order& order, const Assumptions& assumptions);

// From 0 up to 1. An order has the same luck in every run, so runs differ only by their rules.
double luck_of(std::int64_t order_number);

}  // namespace bidgate::reports
