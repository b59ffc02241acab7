#pragma once

#include <cstdint>
#include <vector>

#include "bidgate/cluster/hold.h"
#include "bidgate/model/order_id.h"

namespace bidgate::cluster {

// What the chain shows of one hold's bid. A later one corrects an earlier one, whatever it was.
struct BidNews {
  HoldId hold = 0;
  Time made;  // The hold's own time. If that differs, the id is from before a crash.
  OrderNumber order;
  OnChain state = OnChain::Unknown;

  bool operator==(const BidNews&) const = default;
};

// A daemon that starts takes no saved hold for Open or Won until it is told so again.
struct ChainRead {
  // Whether the follower is at the chain's tip, and understands it. It is sent when it changes.
  bool current = false;
  std::vector<BidNews> bids;
};

}  // namespace bidgate::cluster
