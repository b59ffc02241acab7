#pragma once

// What a provider and its IP operator say about themselves.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "bidgate/model/provider_status.h"

namespace bidgate::akash {

// Enough for 5,000 nodes and 100,000 leases.
inline constexpr std::size_t kMaxStatusBytes = std::size_t{16} << 20;

// The status gives no GPU models and no pod slots, so `pods` is 0.
struct ProviderNode {
  std::string name;
  Resources allocatable;
  Resources available;  // With the pending reservations taken off.

  bool operator==(const ProviderNode&) const = default;
};

struct StatusReport {
  ProviderStatus status;
  std::vector<ProviderNode> nodes;

  bool operator==(const StatusReport&) const = default;
};

// Reads the body of GET /status. Throws InputError if it is no provider's status, or if the
// provider has no inventory yet.
StatusReport parse_provider_status(std::string_view json);

// How many addresses are not in use, from the body of the IP operator's GET /usage.
// Throws InputError.
std::int64_t parse_free_ips(std::string_view json);

}  // namespace bidgate::akash
