#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "bidgate/policy/cluster_view.h"

namespace bidgate::advice {

// The GPUs of some kind on eligible nodes.
struct Stock {
  std::int64_t idle = 0;
  std::int64_t available = 0;
  std::int64_t most_on_a_node = 0;  // Of those available.
};

Stock stock_of(const policy::ClusterView& view, const std::function<bool(const Card&)>& counts);

// The distinct cards of the eligible nodes, sorted.
std::vector<Card> installed_cards(const policy::ClusterView& view);

}  // namespace bidgate::advice
