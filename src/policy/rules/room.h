#pragma once

// What the rules that place an order share.

#include "bidgate/policy/rules.h"
#include "placement/problem.h"

namespace bidgate::policy {

// It comes first, since it finds the placement that other rules read.
Test check_room_on_nodes;

// Which service lacks room even with every rule off, and what its nodes lack. Finding the nearest
// lack takes another pass over them, which no bid waits for.
Refusal explain_no_fit(const Problem& problem, bool find_nearest = false);

// Whether the order's maximum covers the price there. Nothing if it cannot be priced at all.
std::optional<bool> affordable(const Case& asked, const Placement& placement);

}  // namespace bidgate::policy
