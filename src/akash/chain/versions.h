#pragma once

// Every name that a network upgrade can change.

#include <array>
#include <string_view>
#include <utility>

#include "bidgate/akash/chain_rpc.h"

namespace bidgate::akash {

inline constexpr std::string_view kOrderQuery = "/akash.market.v1beta5.Query/Order";
inline constexpr std::string_view kBidQuery = "/akash.market.v1beta5.Query/Bid";
inline constexpr std::string_view kLeaseQuery = "/akash.market.v1beta5.Query/Lease";
inline constexpr std::string_view kLeasesQuery = "/akash.market.v1beta5.Query/Leases";
inline constexpr std::string_view kProviderQuery = "/akash.provider.v1beta4.Query/Provider";
inline constexpr std::string_view kAuditsQuery = "/akash.audit.v1.Query/ProviderAttributes";

// An event's type is its module, its version and its name.
inline constexpr std::string_view kMarketModule = "akash.market.";
inline constexpr std::string_view kEventVersion = "v1.";
inline constexpr std::array<std::pair<std::string_view, MarketEvent::Kind>, 6> kEventNames{{
    {"EventOrderCreated", MarketEvent::Kind::OrderCreated},
    {"EventOrderClosed", MarketEvent::Kind::OrderClosed},
    {"EventBidCreated", MarketEvent::Kind::BidCreated},
    {"EventBidClosed", MarketEvent::Kind::BidClosed},
    {"EventLeaseCreated", MarketEvent::Kind::LeaseCreated},
    {"EventLeaseClosed", MarketEvent::Kind::LeaseClosed},
}};

}  // namespace bidgate::akash
