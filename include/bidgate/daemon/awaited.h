#pragma once

// What a daemon that has just started has yet to hear, and which declines that could overturn.

#include <set>
#include <string>

#include "bidgate/model/order.h"
#include "bidgate/policy/decision.h"

namespace bidgate::daemon {

// Sources by the names of their health checks. The cluster is awaited until its first sync, and any
// other until its first fetch ends, well or not.
using Awaited = std::set<std::string, std::less<>>;

inline constexpr std::string_view kClusterSource = "kubernetes";
inline constexpr std::string_view kAllowListSource = "allow_list";
inline constexpr std::string_view kDenyListSource = "deny_list";
inline constexpr std::string_view kAktSource = "akt";
inline constexpr std::string_view kStatusSource = "provider_status";

// Whether the order is declined, and only for reasons that may go once those have answered.
bool declined_too_early(const Order& order, const policy::Decision& decision,
                        const policy::Settings& settings, const Awaited& awaited);

}  // namespace bidgate::daemon
