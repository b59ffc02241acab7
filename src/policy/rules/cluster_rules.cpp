#include <fmt/core.h>

#include "bidgate/policy/reserve.h"
#include "bidgate/policy/rules.h"

namespace bidgate::policy {
namespace {

constexpr std::int64_t kBeyondAnyCluster = std::int64_t{1} << 61;

// each x units / per, for CPU and memory.
Resources scaled(const Resources& each, Int128 units, std::int64_t per) {
  const auto scale = [&](std::int64_t amount) {
    return static_cast<std::int64_t>(std::min<Int128>(amount * units / per, kBeyondAnyCluster));
  };
  return {scale(each.cpu_millis), scale(each.memory_bytes)};
}

// Like a held GPU, storage under an open bid still counts as unleased.
std::int64_t unleased_storage_bytes(const ClusterView& view) {
  if (!view.sources.storage_bytes.value) return 0;
  Int128 bytes = view.held.storage_bytes;
  for (const auto& [name, free] : *view.sources.storage_bytes.value) {
    if (Volume{name, 0}.persistent()) bytes += free;
  }
  return static_cast<std::int64_t>(std::min<Int128>(bytes, kBeyondAnyCluster));
}

// The CPU and memory that are set aside for unleased storage and IPs.
struct SetAside {
  Resources for_storage;
  Resources for_ips;
};

SetAside set_aside(std::int64_t storage_bytes, std::int64_t ips, const Reserves& reserves) {
  return {
      scaled(reserves.per_idle_storage.each, storage_bytes, reserves.per_idle_storage.per_bytes),
      scaled(reserves.per_idle_ip, ips, 1)};
}

// As on a GPU node, a bid is charged its own amounts or the reserve of what it leases, not both.
void take_off_what_bids_hold(SetAside& kept, const Held& held, const Reserves& reserves) {
  for (const auto& [id, bid] : held.by_bid) {
    if (bid.request.gpus > 0) continue;
    const SetAside own = set_aside(bid.storage_bytes, bid.ips, reserves);
    const Resources of_storage = bid.request.at_most(own.for_storage);
    const Resources of_ips = (bid.request - of_storage).at_most(own.for_ips);
    kept.for_storage = (kept.for_storage - of_storage).at_least_zero();
    kept.for_ips = (kept.for_ips - of_ips).at_least_zero();
  }
}

}  // namespace

void check_lease_limits(const Order& order, const ClusterView& view, const Settings& settings,
                        const Resources& owner_has, Reasons& reasons) {
  const Limits& limits = settings.limits;
  if (limits.max_leased.empty() && limits.per_owner.empty()) return;
  Resources allocatable;
  Resources leased;
  for (const NodeView& node : view.nodes) {
    if (!node.eligible()) continue;
    allocatable += node.allocatable;
    leased += node.leased + node.pending + node.held;
  }

  const Resources wanted = total_request(order, settings.overcommit);
  const auto check = [&](const std::map<Resource, Portion>& bounds, const Resources& has,
                         ReasonCode code, std::string_view whose) {
    for (const auto& [resource, bound] : bounds) {
      const std::int64_t most = bound.of(allocatable[resource]);
      const std::int64_t total = has[resource] + wanted[resource];
      if (wanted[resource] == 0 || total <= most) continue;
      reasons.push_back({code, fmt::format("{} would bring {} leases and bids to {}, above the "
                                           "limit of {}",
                                           describe(resource, wanted[resource]), whose,
                                           describe(resource, total), describe(resource, most))});
    }
  };
  if (applies(limits.max_leased_applies_to, wanted)) {
    check(limits.max_leased, leased, ReasonCode::MaxLeased, "the cluster's");
  }
  check(limits.per_owner, owner_has, ReasonCode::OwnerLimit, "the owner's");
}

void check_storage_and_ip_reserves(const Order& order, const ClusterView& view,
                                   const Settings& settings, Reasons& reasons) {
  const Reserves& reserves = settings.reserve;
  if (reserves.per_idle_storage.each == Resources{} && reserves.per_idle_ip == Resources{}) return;
  const Resources wanted = total_request(order, settings.overcommit);
  if (wanted.gpus > 0) return;

  const std::int64_t all_bytes = unleased_storage_bytes(view);
  const std::int64_t all_ips = view.sources.ips.value.value_or(0);
  const auto own_bytes = static_cast<std::int64_t>(std::min<Int128>(
      Int128{total_persistent_bytes(order)} * settings.overcommit.storage, all_bytes));
  const std::int64_t own_ips = std::min(total_ips(order), all_ips);
  const std::int64_t bytes = all_bytes - own_bytes;
  const std::int64_t ips = all_ips - own_ips;
  SetAside kept = set_aside(bytes, ips, reserves);
  take_off_what_bids_hold(kept, view.held, reserves);
  // The order's own part is its to use, even where the rest of a reserve is already short.
  const SetAside own_part = set_aside(own_bytes, own_ips, reserves);
  const Resources beyond_own_part = wanted - own_part.for_storage - own_part.for_ips;

  // An order for storage or an IP could not use the GPU reserve or the headroom either.
  const Rooms rooms(view, reserves);
  Resources open;
  for (const NodeView& node : view.nodes) {
    if (node.eligible()) open += rooms.of(node).open_to_cpu_orders();
  }
  const Resources left = (open - wanted).at_least_zero();

  const auto check = [&](const Resources& own, const Resources& other, ReasonCode code,
                         const std::string& purpose) {
    for (const Resource resource : {Resource::Cpu, Resource::Memory}) {
      const std::int64_t rest = std::max<std::int64_t>(left[resource] - other[resource], 0);
      if (rest >= own[resource] || beyond_own_part[resource] <= 0) continue;
      reasons.push_back(
          {code, fmt::format("{} would leave {} of the {} reserved for {}",
                             describe(resource, wanted[resource]), describe(resource, rest),
                             describe(resource, own[resource]), purpose)});
      return;
    }
  };
  check(kept.for_storage, kept.for_ips, ReasonCode::StorageReserve,
        format_bytes(bytes) + " of unleased storage");
  check(kept.for_ips, kept.for_storage, ReasonCode::IpReserve,
        fmt::format("{} unleased IP{}", ips, ips == 1 ? "" : "s"));
}

void check_storage_and_ips_are_free(const Order& order, const ClusterView& view,
                                    const Settings& settings, Reasons& reasons) {
  const Sources& sources = view.sources;
  StorageByClass wanted;
  for (const Service& service : order.services) {
    for (const Volume& volume : service.volumes) {
      if (volume.persistent()) wanted[volume.storage_class] += volume.bytes * service.count;
    }
  }
  if (!wanted.empty() && sources.storage_bytes.stale) {
    reasons.push_back({ReasonCode::SourceStale, "the free persistent storage is not known"});
  } else if (const auto& by_class = sources.storage_bytes.value) {
    for (const auto& [name, divided] : wanted) {
      const auto bytes = static_cast<std::int64_t>(
          std::min<Int128>(Int128{divided} * settings.overcommit.storage, kBeyondAnyCluster));
      const std::int64_t free = by_class->contains(name) ? by_class->at(name) : 0;
      if (bytes <= free) continue;
      reasons.push_back(
          {ReasonCode::NoCapacity, fmt::format("{} of {} storage is more than the {} that is free",
                                               format_bytes(bytes), name, format_bytes(free))});
    }
  }

  const std::int64_t ips = total_ips(order);
  if (ips > 0 && sources.ips.stale) {
    reasons.push_back({ReasonCode::SourceStale, "the number of free IPs is not known"});
  } else if (ips > 0 && sources.ips.value) {
    const std::int64_t free = std::max<std::int64_t>(*sources.ips.value - view.held.ips, 0);
    if (ips <= free) return;
    reasons.push_back(
        {ReasonCode::NoCapacity, fmt::format("the order needs {} leased IP{}, with {} free", ips,
                                             ips == 1 ? "" : "s", free)});
  }
}

}  // namespace bidgate::policy
