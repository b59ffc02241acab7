#pragma once

#include <cstdint>

#include "bidgate/model/order.h"
#include "bidgate/policy/cluster_view.h"
#include "bidgate/policy/decision.h"
#include "bidgate/policy/settings.h"

namespace bidgate::policy {

enum class Purpose : std::uint8_t {
  Bid,    // The provider has already reserved the order's persistent storage and IPs.
  Check,  // Nobody has, so they are tested too, and so is the provider's own count. An order
          // with no owner skips the owner lists.
};

struct Request {
  Purpose purpose = Purpose::Bid;
  Resources owner_has;  // The owner's running leases and open bids.
};

// Bid or no bid. The same arguments always give the same answer. The order must be valid.
Decision decide(const Order& order, const ClusterView& view, const Settings& settings,
                const Request& request = {});

// Whether decide() would find that no rule fails. A no is quicker, since it is not explained.
bool passes(const Order& order, const ClusterView& view, const Settings& settings,
            const Request& request = {});

}  // namespace bidgate::policy
