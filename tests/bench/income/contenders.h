#pragma once

// What each way of bidding earns from the same orders, in USD a month.

#include "loads.h"

namespace bidgate::bench {

// It bids on all that fits, and kube-scheduler places it under MostAllocated.
double stock_script_earns(const Provider& provider, const policy::Settings& settings,
                          const std::vector<reports::ListedOrder>& orders);

double bidgate_earns(const Provider& provider, const policy::Settings& settings,
                     const std::vector<reports::ListedOrder>& orders);

}  // namespace bidgate::bench
