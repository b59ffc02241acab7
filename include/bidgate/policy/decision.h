#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bidgate/model/decimal.h"
#include "bidgate/policy/cluster_view.h"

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

inline constexpr std::size_t kReasonCodes = static_cast<std::size_t>(ReasonCode::Paused) + 1;

// "no_capacity" and so on.
std::string_view name_of(ReasonCode code);
std::optional<ReasonCode> reason_code_named(std::string_view name);

struct Reason {
  ReasonCode code = ReasonCode::NoCapacity;
  std::string message;  // With the figures. It never names a node or an owner.

  bool operator==(const Reason&) const = default;
};

bool has(const std::vector<Reason>& reasons, ReasonCode code);

// Some replicas of one of an order's services, on one node.
struct Assignment {
  std::uint32_t service = 0;
  NodeId node = 0;
  std::int64_t replicas = 0;

  bool operator==(const Assignment&) const = default;
};

using Placement = std::vector<Assignment>;

struct Price {
  Decimal per_block;  // In the order's denomination, rounded to its precision.
  Decimal usd_per_month;

  bool operator==(const Price&) const = default;
};

struct Decision {
  bool bid = false;
  // Every rule that failed. In observe mode a bid can have some: it would have been declined.
  std::vector<Reason> reasons;
  // Always there for a bid. For a decline, the least that the order would cost, if that is known.
  std::optional<Price> price;
  Placement placement;  // Only when no rule failed.

  bool has(ReasonCode code) const { return policy::has(reasons, code); }
  bool operator==(const Decision&) const = default;
};

}  // namespace bidgate::policy
