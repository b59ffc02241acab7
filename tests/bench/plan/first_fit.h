#pragma once

// The baselines: first-fit decreasing, with two ways to pick the type of a node. Pods are sorted by
// GPUs, CPU and memory, and each goes on the first open node with room. Both give USD an hour.

#include "bidgate/planner/catalog.h"
#include "bidgate/planner/workload.h"

namespace bench {

// A new node is of the type with the lowest price for each copy of its first pod. At the end, each
// node becomes the cheapest type that holds its pods.
bidgate::Decimal first_fit_best_value(const bidgate::planner::Catalog& catalog,
                                      const bidgate::planner::Needs& needs);

// As in Karpenter: a node keeps every type that could still hold its pods, and ends as the
// cheapest.
bidgate::Decimal first_fit_open_type(const bidgate::planner::Catalog& catalog,
                                     const bidgate::planner::Needs& needs);

}  // namespace bench
