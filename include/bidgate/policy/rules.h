#pragma once

// The rules that judge an order as a whole. Each adds a reason for every way in which it fails.

#include <vector>

#include "bidgate/policy/decide.h"

namespace bidgate::policy {

using Reasons = std::vector<Reason>;

// These need no view of the nodes.
void check_owner_lists(const Order& order, const Owners& owners, const Sources& sources,
                       Reasons& reasons);
void check_ratios(const Order& order, const Settings& settings, Reasons& reasons);
void check_replica_limits(const Order& order, const Settings& settings, Reasons& reasons);

void check_lease_limits(const Order& order, const ClusterView& view, const Settings& settings,
                        const Resources& owner_has, Reasons& reasons);
void check_storage_and_ip_reserves(const Order& order, const ClusterView& view,
                                   const Settings& settings, Reasons& reasons);
void check_storage_and_ips_are_free(const Order& order, const ClusterView& view,
                                    const Settings& settings, Reasons& reasons);

// These read the provider's own count, and pass if the view has none.
void check_gpus_stay_in_sight(const Order& order, const ClusterView& view, const Settings& settings,
                              Reasons& reasons);
void check_provider_has_room(const Order& order, const ClusterView& view, const Settings& settings,
                             Reasons& reasons);

}  // namespace bidgate::policy
