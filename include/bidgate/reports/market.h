#pragma once

#include <functional>

#include "bidgate/api/market.h"
#include "bidgate/model/chain.h"
#include "bidgate/policy/cluster_view.h"

namespace bidgate::reports {

// Calls its argument on each story, oldest first.
using EachStory = std::function<void(const std::function<void(const OrderStory&)>&)>;

// What the network paid for what we sell, by the method in docs/prices.md. `until` is the time of
// the last block that was read. Memory does not grow with the number of stories.
api::Market report_market(const EachStory& each_story, Time until, const policy::ClusterView& view,
                          const policy::Settings& settings);

}  // namespace bidgate::reports
