#pragma once

#include "bidgate/model/order.h"
#include "bidgate/policy/contracts.h"
#include "bidgate/policy/decision.h"

namespace bidgate::policy {

// The room that other owners' contracts keep from one order.
class KeptFromOrder {
 public:
  KeptFromOrder(const Order& order, const ClusterView& view, const Settings& settings);

  // Whether the kept room is on other nodes, or could be just as well.
  bool spared_by(const Placement& placement) const;
  // All that a Problem reads of the view, less the kept room.
  ClusterView rest_of_the_view() const;
  // For a placement that does not spare them.
  Reason reason_against(const Placement& placement) const;

 private:
  // By node.
  std::vector<KeptRoom> kept_beside(Taken taken) const;

  const Order& order_;
  const ClusterView& view_;
  const Settings& settings_;
  std::vector<Commitment> commitments_;
  std::vector<KeptRoom> kept_;
};

}  // namespace bidgate::policy
