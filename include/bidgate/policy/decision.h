#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "bidgate/model/decimal.h"
#include "bidgate/policy/cluster_view.h"
#include "bidgate/policy/reason.h"

namespace bidgate::policy {

// Some replicas of one of an order's services, on one node.
struct Assignment {
  std::uint32_t service = 0;
  NodeId node = 0;
  std::int64_t replicas = 0;

  bool operator==(const Assignment&) const = default;
};

using Placement = std::vector<Assignment>;

struct Price {
  Decimal per_block;  // In the order's denomination, rounded to its precision.
  Decimal usd_per_month;

  bool operator==(const Price&) const = default;
};

struct Decision {
  bool bid = false;
  // Every rule that failed. In observe mode a bid can have some: it would have been declined.
  std::vector<Reason> reasons;
  // Always there for a bid. For a decline, the least that the order would cost, if that is known.
  std::optional<Price> price;
  Placement placement;  // Only when no rule failed.

  bool has(ReasonCode code) const { return std::ranges::count(reasons, code, &Reason::code) > 0; }
  bool operator==(const Decision&) const = default;
};

}  // namespace bidgate::policy
