#pragma once

// What the rules that place an order share.

#include "bidgate/policy/rules.h"
#include "placement/problem.h"

namespace bidgate::policy {

// Places the order on the problem's nodes, or refuses it.
void place_or_refuse(const Case& asked, const Problem& problem, Findings& findings);

// Why an order cannot be placed under the problem's rules: it does not fit, or each rule that
// stands in its way.
std::vector<Refusal> explain_no_room(const Order& order, const Problem& problem,
                                     Solution::Status status);

// Each rule for a node that this placement breaks.
std::vector<Refusal> explain_breaches(const Problem& problem, const Solution& solution);

// Which service lacks room even with every rule off, and what its nodes lack.
Refusal explain_no_fit(const Order& order, const Problem& problem);

// Whether the order's maximum covers the price there. Nothing if it cannot be priced at all.
std::optional<bool> affordable(const Case& asked, const Placement& placement);

}  // namespace bidgate::policy
