#pragma once

#include <cstddef>
#include <string>

#include "bidgate/planner/catalog.h"
#include "bidgate/planner/workload.h"

namespace bench {

struct Input {
  bidgate::planner::Catalog catalog;
  bidgate::planner::Needs needs;  // One workload a pod.
};

// 5,000 pods and 400 types, laid out as a cloud's are: 40 families, each in 10 sizes.
Input cloud(std::size_t shapes, unsigned seed);

// The pods and the distinct nodes of Alibaba's cluster-trace-gpu-v2023 (Weng et al., ATC 2023).
// A part of a GPU counts as a whole one. The trace has no prices, so they are drawn.
Input trace(const std::string& folder, const std::string& pod_list, unsigned seed);

}  // namespace bench
