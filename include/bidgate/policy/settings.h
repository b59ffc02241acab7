#pragma once

// The admin's rules and prices. A default-constructed rule is off.

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "bidgate/model/decimal.h"
#include "bidgate/model/order.h"
#include "bidgate/model/resources.h"

namespace bidgate::policy {

enum class Mode : std::uint8_t { Enforce, Observe, Paused };

inline constexpr std::array<std::string_view, 3> kModeNames{"enforce", "observe", "paused"};

inline std::string_view name_of(Mode mode) {
  return kModeNames.at(static_cast<std::size_t>(mode));
}

inline constexpr std::int64_t kMillion = 1'000'000;

// A fixed amount, or a part of some whole.
struct Portion {
  std::int64_t value = 0;
  bool millionths = false;  // If set, 5% is a value of 50,000.

  std::int64_t of(std::int64_t whole) const {
    // In two parts, to stay within 64 bits.
    return millionths ? whole / kMillion * value + whole % kMillion * value / kMillion : value;
  }
  bool operator==(const Portion&) const = default;
};

// The resources that a reserve has an amount of.
inline constexpr std::array kReserved{Resource::Cpu, Resource::Memory, Resource::EphemeralStorage};

struct GpuReserve {
  Resources each;  // Per idle GPU: CPU, memory and ephemeral storage.
  // Whole replacements for `each`, by lower-case model.
  std::map<std::string, Resources, std::less<>> models;
  bool adaptive = false;            // Follow demand, with the amounts above as a floor.
  Decimal max_stranded_per_gpu{1};  // At most 1000. Three decimal places count.

  bool has_amounts() const { return each != Resources{} || !models.empty(); }
  bool on() const { return adaptive || has_amounts(); }
};

struct UpdateHeadroom {
  Portion cpu;
  Portion memory;
  Portion ephemeral_storage;
  bool largest_replica = false;
};

struct StorageReserve {
  std::int64_t per_bytes = 1024 * kGibibyte;
  Resources each;  // CPU and memory for each `per_bytes` of unleased persistent storage.
};

struct Reserves {
  GpuReserve per_idle_gpu;
  UpdateHeadroom update_headroom;
  StorageReserve per_idle_storage;
  Resources per_idle_ip;
};

// What a ratio can compare.
enum class Measure : std::uint8_t { Cpu, Memory, EphemeralStorage, PersistentStorage, Gpu };

// Nothing for persistent storage, which takes no room on a node.
inline std::optional<Resource> resource_of(Measure measure) {
  constexpr std::array<std::optional<Resource>, 5> kResources{
      Resource::Cpu, Resource::Memory, Resource::EphemeralStorage, std::nullopt, Resource::Gpu};
  return kResources.at(static_cast<std::size_t>(measure));
}

enum class AppliesTo : std::uint8_t { All, CpuOnly, Gpu };

inline bool applies(AppliesTo kind, const Resources& order_total) {
  return kind == AppliesTo::All || (kind == AppliesTo::Gpu) == (order_total.gpus > 0);
}

// Bounds on `resource` for each 1 CPU, 1 GPU or 1 GiB of `per`.
// They are in bytes for sizes, and in thousandths for CPUs and GPUs.
struct Ratio {
  Measure resource = Measure::Cpu;
  Measure per = Measure::Cpu;
  std::optional<std::int64_t> min;
  std::optional<std::int64_t> max;
  AppliesTo applies_to = AppliesTo::All;
};

struct Limits {
  std::map<Resource, Portion> max_leased;  // Of the eligible nodes' allocatable.
  std::map<Resource, Portion> per_owner;   // Likewise.
  std::map<Resource, std::int64_t> replica_min;
  std::map<Resource, std::int64_t> replica_max;
  AppliesTo max_leased_applies_to = AppliesTo::All;
};

using Addresses = std::set<std::string, std::less<>>;

// The multiplier is linear between points, and flat outside them.
struct ScarcityPoint {
  std::int64_t leased_millionths = 0;
  Decimal multiplier;
};

using Rates = std::map<std::string, Decimal, std::less<>>;

// USD a month for 1 CPU, 1 GiB, 1 GPU, 1 endpoint or 1 IP. The defaults are the stock script's.
struct Pricing {
  Decimal cpu = Decimal::parse("1.60");
  Decimal memory = Decimal::parse("0.80");
  Decimal ephemeral_storage = Decimal::parse("0.02");
  Rates storage{{"beta1", Decimal::parse("0.01")},
                {"beta2", Decimal::parse("0.03")},
                {"beta3", Decimal::parse("0.04")}};
  Decimal endpoint = Decimal::parse("0.05");
  Decimal ip{5};
  Rates gpu;  // By "model", "model.ram", "model.interface" or "model.ram.interface", as in Card.
  Decimal minimum_usd_per_month;
  std::map<Resource, std::vector<ScarcityPoint>> scarcity;  // Points in rising order of share.
  std::int64_t blocks_per_month = 429'909;
  std::optional<Decimal> akt_usd;  // A fixed rate, above zero.

  // A contract's own. They come first, and leave what is not listed at its usual price.
  Rates agreed_storage;
  Rates agreed_gpu;
};

struct Contract {
  std::map<std::string, std::int64_t, std::less<>> keep_gpus;  // By lower-case model.
  Pricing pricing;  // The usual, but for the rates that the contract names.
};

using Contracts = std::map<std::string, Contract, std::less<>>;

struct Owners {
  Addresses allow;  // Empty, with no fetched allow list, lets everyone in.
  Addresses deny;
  std::map<std::string, Decimal, std::less<>> discounts;  // 0.1 takes off 10%.
  Contracts contracts;
};

struct Settings {
  Mode mode = Mode::Enforce;
  Overcommit overcommit;
  Reserves reserve;
  std::vector<Ratio> ratios;
  Limits limits;
  Owners owners;
  Pricing pricing;

  const Pricing& pricing_for(std::string_view owner) const {
    const auto contract = owners.contracts.find(owner);
    return contract == owners.contracts.end() ? pricing : contract->second.pricing;
  }
};

}  // namespace bidgate::policy
