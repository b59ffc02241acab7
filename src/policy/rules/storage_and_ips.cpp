// Persistent storage and IPs: whether they are free, and the room that is set aside for them.

#include "bidgate/policy/reserve.h"
#include "bidgate/policy/rules.h"

namespace bidgate::policy {
namespace {

// Cut to more than any cluster has, and to little enough that a few can be added.
std::int64_t saturated(Int128 amount) {
  return static_cast<std::int64_t>(std::min(amount, Int128{1} << 61));
}

void check_storage_is_free(const Case& asked, Findings& findings) {
  const Source<StorageByClass>& source = asked.sources().storage_bytes;
  StorageByClass wanted;
  for (const Service& service : asked.order.services) {
    for (const Volume& volume : service.volumes) {
      if (volume.persistent()) wanted[volume.storage_class] += volume.bytes * service.count;
    }
  }
  if (!wanted.empty() && source.stale) return findings.refuse(says::kStorageUnknown());
  if (!source.value) return;
  for (const auto& [name, divided] : wanted) {
    const std::int64_t bytes = saturated(Int128{divided} * asked.settings.overcommit.storage);
    const std::int64_t free = source.value->contains(name) ? source.value->at(name) : 0;
    if (bytes > free) findings.refuse(says::kTooLittleStorage({bytes}, name, {free}));
  }
}

void check_ips_are_free(const Case& asked, Findings& findings) {
  const Source<std::int64_t>& source = asked.sources().ips;
  const std::int64_t ips = total_ips(asked.order);
  if (ips > 0 && source.stale) return findings.refuse(says::kIpsUnknown());
  if (!source.value) return;
  const std::int64_t free = std::max<std::int64_t>(*source.value - asked.trial.held().ips, 0);
  if (std::min(ips, asked.request.distinct_ips.value_or(ips)) <= free) return;
  findings.refuse(says::kTooFewIps({ips, "leased IP"}, free));
}

// each x units / per, for CPU and memory.
Resources scaled(const Resources& each, Int128 units, std::int64_t per) {
  return {saturated(each.cpu_millis * units / per), saturated(each.memory_bytes * units / per)};
}

// Like a held GPU, storage under an open bid still counts as unleased.
std::int64_t unleased_storage_bytes(const Case& asked) {
  if (!asked.sources().storage_bytes.value) return 0;
  Int128 bytes = asked.trial.held().storage_bytes;
  for (const auto& [name, free] : *asked.sources().storage_bytes.value) {
    if (Volume{name, 0}.persistent()) bytes += free;
  }
  return saturated(bytes);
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

// For a bid, the provider has reserved both already.
void check_storage_and_ips_are_free(const Case& asked, Findings& findings) {
  if (asked.request.purpose == Purpose::Bid) return;
  check_storage_is_free(asked, findings);
  check_ips_are_free(asked, findings);
}

void check_storage_and_ip_reserves(const Case& asked, Findings& findings) {
  const Order& order = asked.order;
  const Trial& trial = asked.trial;
  const Settings& settings = asked.settings;
  const Reserves& reserves = settings.reserve;
  if (reserves.per_idle_storage.each == Resources{} && reserves.per_idle_ip == Resources{}) return;
  const Resources wanted = total_request(order, settings.overcommit);
  if (wanted.gpus > 0) return;

  const std::int64_t all_bytes = unleased_storage_bytes(asked);
  const std::int64_t all_ips = asked.sources().ips.value.value_or(0);
  const auto own_bytes = static_cast<std::int64_t>(std::min<Int128>(
      Int128{total_persistent_bytes(order)} * settings.overcommit.storage, all_bytes));
  const std::int64_t own_ips = std::min(total_ips(order), all_ips);
  const std::int64_t bytes = all_bytes - own_bytes;
  const std::int64_t ips = all_ips - own_ips;
  SetAside kept = set_aside(bytes, ips, reserves);
  take_off_what_bids_hold(kept, trial.held(), reserves);
  // The order's own part is its to use, even where the rest of a reserve is already short.
  const SetAside own_part = set_aside(own_bytes, own_ips, reserves);
  const Resources beyond_own_part = wanted - own_part.for_storage - own_part.for_ips;

  // An order for storage or an IP could not use the GPU reserve or the headroom either.
  const Rooms rooms(trial.view(), reserves);
  Resources open;
  trial.for_each_node([&](NodeId /*id*/, const NodeView& node) {
    if (node.eligible()) open += rooms.of(node).open_to_cpu_orders();
  });
  const Resources left = (open - wanted).at_least_zero();

  const auto check = [&](const Resources& own, const Resources& other, const auto& sentence,
                         const auto& unleased) {
    for (const Resource resource : {Resource::Cpu, Resource::Memory}) {
      const std::int64_t rest = std::max<std::int64_t>(left[resource] - other[resource], 0);
      if (rest >= own[resource] || beyond_own_part[resource] <= 0) continue;
      return findings.refuse(sentence({resource, wanted[resource]}, {resource, rest},
                                      {resource, own[resource]}, unleased));
    }
  };
  check(kept.for_storage, kept.for_ips, says::kTakesStorageReserve, Bytes{bytes});
  check(kept.for_ips, kept.for_storage, says::kTakesIpReserve, Counted{ips, "unleased IP"});
}

}  // namespace bidgate::policy
