#pragma once

// A provider that restarts lists its running leases at the manifest's own amounts, and not divided
// by its overcommit as their pods and all newer reservations are.

#include <algorithm>
#include <cstdlib>
#include <map>

#include "bidgate/model/order.h"

namespace bidgate::cluster {

// Each replica's amounts were rounded, so the totals agree only to this many parts.
inline constexpr std::int64_t kRoundingParts = 50;

inline bool is_undivided(const Resources& listed, const Resources& requested,
                         const Overcommit& overcommit) {
  const auto agrees = [&](Resource resource, std::int64_t factor) {
    const std::int64_t slack = factor == 1 ? 0 : requested[resource] / kRoundingParts + 1;
    return std::abs(listed[resource] / factor - requested[resource]) <= slack;
  };
  return listed != requested && agrees(Resource::Gpu, 1) && agrees(Resource::Cpu, overcommit.cpu) &&
         agrees(Resource::Memory, overcommit.memory) &&
         agrees(Resource::EphemeralStorage, overcommit.storage);
}

// Visits the totals whose CPU is within rounding of `cpu_millis`.
template <typename Value, typename Visit>
void for_each_near(const std::map<Resources, Value>& by_totals, Int128 cpu_millis,
                   const Overcommit& overcommit, const Visit& visit) {
  const Int128 slack = overcommit.cpu == 1 ? 0 : 2 * (cpu_millis / kRoundingParts + overcommit.cpu);
  const auto least = static_cast<std::int64_t>(std::min<Int128>(cpu_millis - slack, INT64_MAX));
  for (auto entry = by_totals.lower_bound({.cpu_millis = least});
       entry != by_totals.end() && entry->first.cpu_millis <= cpu_millis + slack; ++entry) {
    visit(entry->first, entry->second);
  }
}

}  // namespace bidgate::cluster
