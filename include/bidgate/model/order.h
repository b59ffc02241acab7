#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "bidgate/model/decimal.h"
#include "bidgate/model/gpu.h"
#include "bidgate/model/resources.h"

namespace bidgate {

inline constexpr std::string_view kEphemeralClass = "ephemeral";
inline constexpr std::string_view kRamClass = "ram";

// The CPUs that an order may ask for, as the label kubernetes.io/arch spells them.
inline constexpr std::array<std::string_view, 2> kArchitectures{"amd64", "arm64"};

struct Volume {
  std::string storage_class;  // "ephemeral", "ram", or a persistent class such as "beta3"
  std::int64_t bytes = 0;

  bool persistent() const { return storage_class != kEphemeralClass && storage_class != kRamClass; }
  auto operator<=>(const Volume&) const = default;
};

// Amounts are per replica, and as the hook is given them: already divided by any overcommit.
struct Service {
  std::int64_t cpu_millis = 0;
  std::int64_t memory_bytes = 0;
  std::vector<Volume> volumes;
  std::int64_t gpus = 0;
  std::vector<Card> cards;  // Any one of these will do. None means any GPU.
  std::int64_t count = 1;
  std::int64_t endpoints = 0;  // For the service, not for each replica.
  std::int64_t ips = 0;        // Likewise.

  // An SDL can say these, but no provider tells its hook of them yet.
  std::string architecture;        // One of kArchitectures. Empty if the order names none.
  std::string interconnect_group;  // Its replicas take distinct nodes, and an RDMA unit a GPU.

  auto operator<=>(const Service&) const = default;
};

struct Order {
  std::vector<Service> services;
  Decimal max_price;  // For the whole order, per block.
  std::string denom = "uact";
  int price_precision = 6;
  std::string owner;  // Empty for a check or a screening call.

  bool operator==(const Order&) const = default;
};

// Nearly every order has no more. Each service costs a pass over the nodes.
inline constexpr std::size_t kFewServices = 8;
inline constexpr std::size_t kMaxServices = 1000;
inline constexpr std::size_t kMaxVolumes = 32;
inline constexpr std::int64_t kMaxReplicas = 100'000'000;

// Every reader ends with this, and all arithmetic on an order relies on it. Throws InputError,
// naming the field as the hook's JSON does, if an amount is negative or a total could overflow.
void validate(const Order& order);

// The provider's overcommit, as the whole factors that it divides an order's amounts by.
struct Overcommit {
  std::int64_t cpu = 1;
  std::int64_t memory = 1;
  std::int64_t storage = 1;

  static std::int64_t factor_of_percent(std::int64_t percent) { return 1 + percent / 100; }
  bool operator==(const Overcommit&) const = default;
};

// What one replica takes from its node. A `ram` volume counts as memory, at its undivided size.
Resources replica_request(const Service& service, const Overcommit& overcommit);

// What all the replicas take.
Resources total_request(const Order& order, const Overcommit& overcommit);

// The order's totals as the provider's status lists them: without `ram` volumes or pod slots.
Resources reservation_totals(const Order& order);

bool asks_for_gpus(const Order& order);
std::int64_t total_persistent_bytes(const Order& order);
std::int64_t total_ips(const Order& order);

}  // namespace bidgate
