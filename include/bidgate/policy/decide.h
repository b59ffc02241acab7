#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "bidgate/model/order.h"
#include "bidgate/policy/decision.h"
#include "bidgate/policy/settings.h"
#include "bidgate/policy/trial.h"

namespace bidgate::policy {

enum class Purpose : std::uint8_t {
  Bid,    // The provider has already reserved the order's persistent storage and IPs.
  Check,  // Nobody has, so they are tested too, and so is the provider's own count. An order
          // with no owner skips the owner lists.
};

enum class Effort : std::uint8_t {
  Full,
  Brief,  // An order that needs a long search for a placement is declined, with only search_limit.
};

struct Request {
  Purpose purpose = Purpose::Bid;
  Resources owner_has;  // The owner's running leases and open bids.
  // For a check, where services share an IP and so the order counts it twice.
  std::optional<std::int64_t> distinct_ips;
  Resources owner_holds;  // The part of `owner_has` that is open bids.
  Effort effort = Effort::Full;
  // A placement made on an earlier view. What of it still keeps the rules is not worked out again.
  std::span<const Assignment> plan;
};

// Bid or no bid. The same arguments always give the same answer. The order must be valid.
Decision decide(const Order& order, const Trial& trial, const Settings& settings,
                const Request& request = {});

// Whether decide() would find that no rule fails. A no is quicker, since it is not explained.
bool passes(const Order& order, const Trial& trial, const Settings& settings,
            const Request& request = {});

// Whether it would pass if every open bid were lost.
bool passes_without_holds(const Order& order, const Trial& trial, const Settings& settings,
                          Request request);

}  // namespace bidgate::policy
