#pragma once

#include <cstdint>
#include <initializer_list>

#include "room.h"

namespace bidgate::policy {

enum class Reads : std::uint8_t {
  Order,
  Nodes,  // It is left out while they are in doubt.
  Plan,   // The placement, which may be empty.
};

enum class Force : std::uint8_t {
  WhenEnforcing,  // Observe mode records its refusals, and bids.
  Always,
};

struct Rule {
  Test* test;
  Reads reads;
  Force force;
  std::uint64_t codes;  // Those that it can give.
};

consteval std::uint64_t gives(std::initializer_list<ReasonCode> codes) {
  std::uint64_t bits = 0;
  for (const ReasonCode code : codes) bits |= std::uint64_t{1} << static_cast<int>(code);
  return bits;
}

Test check_contracts, check_gpus_stay_in_sight, check_provider_has_room,
    check_storage_and_ips_are_free, check_storage_and_ip_reserves, check_lease_limits,
    check_owner_lists, check_price;

// A decline gives its reasons in this order.
inline constexpr auto kRules = [] {
  using enum ReasonCode;
  using enum Force;
  return std::to_array<Rule>({
      {check_room_on_nodes, Reads::Nodes, WhenEnforcing,
       gives({NoCapacity, SearchLimit, GpuReserve, StrandsGpus, UpdateHeadroom})},
      {check_contracts, Reads::Nodes, WhenEnforcing, gives({KeptForContract})},
      {check_gpus_stay_in_sight, Reads::Nodes, WhenEnforcing, gives({HidesGpus})},
      {check_provider_has_room, Reads::Nodes, Always, gives({ProviderRefuses})},
      {check_storage_and_ips_are_free, Reads::Nodes, WhenEnforcing,
       gives({NoCapacity, SourceStale})},
      {check_storage_and_ip_reserves, Reads::Nodes, WhenEnforcing,
       gives({StorageReserve, IpReserve})},
      {check_lease_limits, Reads::Nodes, WhenEnforcing, gives({MaxLeased, OwnerLimit})},
      {check_ratios, Reads::Order, WhenEnforcing, gives({Ratio})},
      {check_replica_limits, Reads::Order, WhenEnforcing, gives({ReplicaLimit})},
      {check_owner_lists, Reads::Order, Always, gives({OwnerDenied, SourceStale})},
      {check_price, Reads::Plan, Always, gives({Denom, SourceStale, PriceTooLow})},
  });
}();

static_assert(
    [] {
      std::uint64_t given = gives({ReasonCode::Paused, ReasonCode::InventoryStale});
      for (const Rule& rule : kRules) given |= rule.codes;
      return given + 1 == std::uint64_t{1} << kReasonCodes;
    }(),
    "a reason code has no rule");

}  // namespace bidgate::policy
