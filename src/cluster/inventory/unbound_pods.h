#pragma once

#include "bidgate/model/order.h"
#include "inventory.h"

namespace bidgate::cluster {

// An order for one replica like the pod.
Order order_like(const Resources& request, const Hardware& needs);

// Whether the node takes leases and has the pod's hardware, whatever its room.
bool could_run(const Pod& pod, const policy::NodeView& node, const policy::ClusterView& view);

// Adds each unbound lease pod to the `pending` of the node that it will most likely get.
// One that fits nowhere is left out.
void expect_unbound_pods(Inventory& inventory, const policy::Settings& settings);

// Whether it asks for passthrough cards, where those get no bids.
bool needs_cards_kept_apart(const Pod& pod, const policy::ClusterView& view);

}  // namespace bidgate::cluster
