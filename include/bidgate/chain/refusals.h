#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bidgate/akash/chain_order.h"
#include "bidgate/policy/cluster_view.h"
#include "bidgate/policy/settings.h"

namespace bidgate::chain {

// Why the provider would not ask its hook about this order. Nothing if it should. `listing` is
// empty if the chain did not give it, and `late` says that the cluster may have changed since the
// order.
std::vector<Cause> refusals_of(const akash::Group& group,
                               const std::optional<akash::ProviderListing>& listing,
                               const policy::ClusterView& view, const policy::Settings& settings,
                               bool late);

Cause not_checked(std::string why);

}  // namespace bidgate::chain
