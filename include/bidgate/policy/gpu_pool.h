#pragma once

// Which of a node's GPUs a service can have. A pod asks for one vendor's, and gets any of that
// vendor's models. A replica has no more than there are cards, however they are time-sliced.

#include <cstdint>

#include "bidgate/model/order.h"
#include "bidgate/policy/cluster_view.h"

namespace bidgate::policy {

// The cards that a node's labels list, as one service sees them.
struct CardCounts {
  struct Count {
    std::int64_t accepted = 0;
    std::int64_t others = 0;
  };

  Count amd;
  Count nvidia;
  bool any_will_do = false;  // Neither the service nor the labels name a card.

  std::int64_t most_per_replica() const {
    return any_will_do ? kMaxAmount : amd.accepted + nvidia.accepted;
  }
};

CardCounts count_cards(const Service& service, const Hardware& hardware);

// All the node's GPUs, or where it has two vendors', those of one.
struct GpuPool {
  bool amd = false;  // Only where it has two vendors'.
  std::int64_t most_per_replica = 0;
  std::int64_t other_cards = 0;  // Or their slices. They count as the first to be free.
  std::int64_t idle = 0;
  std::int64_t unheld = 0;  // What would be available if every open bid were lost.
  std::int64_t available = 0;

  // How many of these are sure to be cards that the service takes.
  std::int64_t certain(std::int64_t gpus) const {
    return std::max<std::int64_t>(gpus - other_cards, 0);
  }
  std::int64_t largest_replica() const { return std::min(certain(available), most_per_replica); }
};

// A service that takes either vendor gets the one that has room for the larger replica.
GpuPool gpu_pool(const CardCounts& cards, const NodeView& node);

// What one replica takes. Its GPUs are known to be AMD's only if it takes no others.
Devices replica_devices(const Service& service);

// Whether bids hold more of one vendor's GPUs, or more RDMA units, than pods have left.
bool devices_overbooked(const NodeView& node);

// The allocatable GPUs of a vendor for which the node has no label. The provider offers none.
std::int64_t unlabelled_gpus(const NodeView& node, const Hardware& hardware);

}  // namespace bidgate::policy
