#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "bidgate/model/resources.h"

namespace bidgate {

// What the provider's /status says of its inventory.
struct ProviderStatus {
  // One entry a reservation, in the form of reservation_totals().
  std::vector<Resources> pending;
  std::vector<Resources> active;
  // Both have the pending reservations already taken off.
  Resources available;
  std::map<std::string, std::int64_t> available_storage_bytes;

  bool operator==(const ProviderStatus&) const = default;
};

}  // namespace bidgate
