#pragma once

// What the chain says of the provider's own leases.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bidgate/model/chain.h"

namespace bidgate {

struct BlockTime {
  std::int64_t height = 0;
  Time time;

  auto operator<=>(const BlockTime&) const = default;
};

// It pays its price for each block from its creation to its close.
struct OwnLease {
  OrderId id;
  Coins price;
  std::int64_t created_height = 0;
  std::int64_t closed_height = 0;  // 0 while it runs.
  // What was withdrawn plus the balance, in the price's denomination, as of the last settlement.
  // It is final once the lease has closed. Nothing if the payment was not read.
  std::optional<Decimal> paid;
  std::optional<Decimal> usd_per_coin;  // As in OrderStory.

  bool operator==(const OwnLease&) const = default;
};

// The same lease may come any number of times. The later news of it is the better.
struct OwnLeaseNews {
  std::string network;  // With the provider, as in akashnet-2/akash1...: each has its own books.
  std::vector<OwnLease> leases;
  // The last block that was read, and those at these leases' heights that the RPC node still has.
  std::vector<BlockTime> blocks;
};

}  // namespace bidgate
