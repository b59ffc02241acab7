#include "bidgate/policy/gpu_pool.h"

#include <tuple>

#include "bidgate/policy/placement.h"

namespace bidgate::policy {
namespace {

std::int64_t or_none(std::int64_t count) {
  return std::max<std::int64_t>(count, 0);
}

GpuPool pool_of_vendor(bool amd, const CardCounts& cards, const NodeView& node) {
  const auto part = [&](const Resources& all, const Devices& devices) {
    return amd ? devices.amd_gpus : or_none(all.gpus - devices.amd_gpus);
  };
  const auto [accepted, others] = amd ? cards.amd : cards.nvidia;
  const std::int64_t healthy = part(node.allocatable, node.devices.allocatable);
  const std::int64_t taken =
      part(node.used, node.devices.used) + part(node.pending, node.devices.pending);
  return {amd,
          cards.any_will_do ? healthy : accepted,
          others * slices_per_card(healthy, accepted + others),
          or_none(std::max(healthy, accepted + others) - taken),
          or_none(healthy - taken),
          or_none(healthy - taken - part(node.held, node.devices.held))};
}

}  // namespace

CardCounts count_cards(const Service& service, const Hardware& hardware) {
  CardCounts counts{.any_will_do = service.cards.empty() && hardware.cards.empty()};
  for (const auto& [card, count] : hardware.cards) {
    CardCounts::Count& of_vendor = card.vendor == kAmd ? counts.amd : counts.nvidia;
    (accepts(service, card) ? of_vendor.accepted : of_vendor.others) += count;
  }
  return counts;
}

GpuPool gpu_pool(const CardCounts& cards, const NodeView& node) {
  if (node.two_vendors) {
    return std::ranges::max(pool_of_vendor(false, cards, node), pool_of_vendor(true, cards, node),
                            {}, [](const GpuPool& pool) {
                              return std::tuple(pool.largest_replica(), pool.most_per_replica > 0,
                                                pool.unheld);
                            });
  }
  const std::int64_t unheld = or_none(node.allocatable.gpus - node.used.gpus - node.pending.gpus);
  return {false,
          cards.most_per_replica(),
          (cards.amd.others + cards.nvidia.others) * node.slices,
          node.idle_gpus(),
          unheld,
          or_none(unheld - node.held.gpus)};
}

Devices replica_devices(const Service& service) {
  const bool amd =
      !service.cards.empty() &&
      std::ranges::all_of(service.cards, [](const Card& card) { return card.vendor == kAmd; });
  return Devices::capped(amd ? service.gpus : 0,
                         service.interconnect_group.empty() ? 0 : service.gpus);
}

bool devices_overbooked(const NodeView& node) {
  if (node.devices.available_rdma_units() < 0) return true;
  const std::int64_t amd = node.devices.held.amd_gpus;
  return node.two_vendors && (amd > pool_of_vendor(true, {}, node).unheld ||
                              node.held.gpus - amd > pool_of_vendor(false, {}, node).unheld);
}

std::int64_t unlabelled_gpus(const NodeView& node, const Hardware& hardware) {
  if (!node.two_vendors) return hardware.cards.empty() ? node.allocatable.gpus : 0;
  const CardCounts cards = count_cards({}, hardware);
  const std::int64_t amd = node.devices.allocatable.amd_gpus;
  return (cards.amd.accepted == 0 ? amd : 0) +
         (cards.nvidia.accepted == 0 ? or_none(node.allocatable.gpus - amd) : 0);
}

}  // namespace bidgate::policy
