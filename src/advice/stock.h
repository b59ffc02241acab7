#pragma once

#include <cstdint>
#include <functional>

#include "bidgate/policy/cluster_view.h"

namespace bidgate::advice {

// The GPUs of some kind on eligible nodes.
struct Stock {
  std::int64_t idle = 0;
  std::int64_t available = 0;
  std::int64_t most_on_a_node = 0;  // Of those available.
};

Stock stock_of(const policy::ClusterView& view, const std::function<bool(const Card&)>& counts);

}  // namespace bidgate::advice
