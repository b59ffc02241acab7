#pragma once

// Why an order gets no bid, as users see it.

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace bidgate::policy {

enum class ReasonCode : std::uint8_t {
  NoCapacity,
  ProviderRefuses,
  GpuReserve,
  StrandsGpus,
  HidesGpus,
  KeptForContract,
  UpdateHeadroom,
  StorageReserve,
  IpReserve,
  Ratio,
  MaxLeased,
  OwnerLimit,
  ReplicaLimit,
  OwnerDenied,
  PriceTooLow,
  Denom,
  InventoryStale,
  SourceStale,
  SearchLimit,
  Paused,
};

// What stands in the order's way.
enum class Obstacle : std::uint8_t {
  NoRoom,
  RoomKeptOnNodes,
  RoomKeptInCluster,
  Limit,  // On the order or its owner. More nodes would not help.
  Terms,  // Who asks, and what they pay.
  NotBidding,
};

struct ReasonKind {
  ReasonCode code;
  std::string_view name;
  Obstacle obstacle;
};

inline constexpr auto kReasonKinds = std::to_array<ReasonKind>({
    {ReasonCode::NoCapacity, "no_capacity", Obstacle::NoRoom},
    {ReasonCode::ProviderRefuses, "provider_refuses", Obstacle::NoRoom},
    {ReasonCode::GpuReserve, "gpu_reserve", Obstacle::RoomKeptOnNodes},
    {ReasonCode::StrandsGpus, "strands_gpus", Obstacle::RoomKeptOnNodes},
    {ReasonCode::HidesGpus, "hides_gpus", Obstacle::RoomKeptOnNodes},
    {ReasonCode::KeptForContract, "kept_for_contract", Obstacle::RoomKeptOnNodes},
    {ReasonCode::UpdateHeadroom, "update_headroom", Obstacle::RoomKeptOnNodes},
    {ReasonCode::StorageReserve, "storage_reserve", Obstacle::RoomKeptInCluster},
    {ReasonCode::IpReserve, "ip_reserve", Obstacle::RoomKeptInCluster},
    {ReasonCode::Ratio, "ratio", Obstacle::Limit},
    {ReasonCode::MaxLeased, "max_leased", Obstacle::RoomKeptInCluster},
    {ReasonCode::OwnerLimit, "owner_limit", Obstacle::Limit},
    {ReasonCode::ReplicaLimit, "replica_limit", Obstacle::Limit},
    {ReasonCode::OwnerDenied, "owner_denied", Obstacle::Terms},
    {ReasonCode::PriceTooLow, "price_too_low", Obstacle::Terms},
    {ReasonCode::Denom, "denom", Obstacle::Terms},
    {ReasonCode::InventoryStale, "inventory_stale", Obstacle::NotBidding},
    {ReasonCode::SourceStale, "source_stale", Obstacle::NotBidding},
    {ReasonCode::SearchLimit, "search_limit", Obstacle::NoRoom},
    {ReasonCode::Paused, "paused", Obstacle::NotBidding},
});

inline constexpr std::size_t kReasonCodes = kReasonKinds.size();

constexpr const ReasonKind& kind_of(ReasonCode code) {
  return kReasonKinds.at(static_cast<std::size_t>(code));
}

static_assert(std::ranges::all_of(kReasonKinds,
                                  [](const ReasonKind& row) { return &kind_of(row.code) == &row; }),
              "the rows must be in the order of ReasonCode");

constexpr std::string_view name_of(ReasonCode code) {
  return kind_of(code).name;
}

inline std::optional<ReasonCode> reason_code_named(std::string_view name) {
  const auto* found = std::ranges::find(kReasonKinds, name, &ReasonKind::name);
  return found == kReasonKinds.end() ? std::nullopt : std::optional(found->code);
}

struct Reason {
  ReasonCode code = ReasonCode::NoCapacity;
  std::string message;  // With the figures. It never names a node or an owner.

  bool operator==(const Reason&) const = default;
};

}  // namespace bidgate::policy
