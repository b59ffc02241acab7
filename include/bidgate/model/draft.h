#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bidgate/model/order.h"

namespace bidgate {

// What an SDL says of one of an order's services, beyond its resources.
struct SdlEntry {
  std::vector<std::string> services;  // Several, where version 2.1 merged them.
  std::string profile;                // Entries of one profile share their size and their amount.
  Decimal amount;                     // The most that one replica may cost, per block.
  std::vector<std::string> volumes;   // The names of Service::volumes.
  std::vector<std::string> ips;       // At least Service::ips names. The first ones count.

  bool operator==(const SdlEntry&) const = default;
};

// An order as its author wrote it: a group of an SDL, or the hook's JSON.
struct Draft {
  Order order;                    // An SDL's amounts are not divided by any overcommit yet.
  std::vector<SdlEntry> entries;  // One for each service. None for the hook's JSON.

  bool from_sdl() const { return !entries.empty(); }
  bool operator==(const Draft&) const = default;
};

// "web", or "api+web" for merged services. The hook's JSON has no names: "resources[0]".
std::string service_name(const Draft& draft, std::size_t service);

// The hook counts an IP once for each entry that names it, but only one is leased.
std::int64_t distinct_ips(const Draft& draft);

// The sum of each entry's amount times its count.
Decimal sdl_max_price(const Draft& draft);

// The order that a provider with this overcommit would hand to its hook.
Order order_for_hook(const Draft& draft, const Overcommit& overcommit);

// The least and the most that the chain lets one replica ask for. The storage is for each volume.
inline constexpr Resources kChainMin{10, kMebibyte, 5 * kMebibyte, 0, 0};
inline constexpr Resources kChainMax{384 * kMillisPerCpu, 2048 * kGibibyte, 32768 * kGibibyte, 24,
                                     1};

}  // namespace bidgate
