#pragma once

#include <vector>

#include "placement/problem.h"

namespace bidgate::policy {

// Why an order cannot be placed under the problem's rules: it does not fit, or each rule that
// stands in its way.
std::vector<Reason> explain_no_room(const Order& order, const Problem& problem,
                                    Solution::Status status);

// Each rule for a node that this placement breaks.
std::vector<Reason> explain_breaches(const Problem& problem, const Solution& solution);

// Which service lacks room even with every rule off, and what its nodes lack.
Reason explain_no_fit(const Order& order, const Problem& problem);

}  // namespace bidgate::policy
