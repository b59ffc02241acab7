#pragma once

#include <vector>

#include "bidgate/model/order.h"
#include "bidgate/policy/cluster_view.h"

namespace bidgate::advice {

// An SDL may leave a service's GPU model open. The provider then picks one model for all of the
// service's replicas, and the hook sees only that. These are the orders that it could see.
class Pinnings {
 public:
  Pinnings(const Order& order, const std::vector<Card>& cheapest_first);

  // At least one. The cheapest models come first.
  std::size_t size() const { return picks_.size(); }
  Order at(std::size_t index) const;

  // False for each that has a service whose replicas lack room on its model, even by themselves.
  // It costs one pass over the nodes for each service, however many models there are.
  std::vector<bool> may_fit(const policy::ClusterView& view, const Overcommit& overcommit) const;

  // False if there were too many ways to list them all.
  bool complete() const { return complete_; }

 private:
  using Pick = std::vector<std::size_t>;  // For each service, an index into its options.

  void add(const Pick& pick);

  const Order& order_;
  std::vector<std::vector<Card>> options_;  // None for a service that has no choice to make.
  std::vector<Pick> picks_;
  bool complete_ = true;
};

}  // namespace bidgate::advice
