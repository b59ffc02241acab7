#pragma once

#include <cstdint>

#include "bidgate/model/order.h"
#include "bidgate/policy/cluster_view.h"

namespace bidgate::advice {

// The GPUs of some kind on eligible nodes.
struct Stock {
  std::int64_t idle = 0;
  std::int64_t available = 0;
  std::int64_t most_on_a_node = 0;  // Of those available, that one replica can have.
  bool time_sliced = false;         // Some node has more available than it has cards.
};

// Of the cards that the service takes. Which of a vendor's models on a node are in use is not
// known, so only the certain ones count.
Stock stock_of(const policy::ClusterView& view, const Service& service);

}  // namespace bidgate::advice
