#include "bidgate/policy/reserve.h"

#include <utility>

#include "bidgate/policy/forecast.h"

namespace bidgate::policy {
namespace {

constexpr std::array kReservable{Resource::Cpu, Resource::Memory, Resource::EphemeralStorage,
                                 Resource::Pods};

constexpr std::size_t kMostBidsTriedEveryWay = 6;

Resources floor_for(const Hardware& hardware, const GpuReserve& reserve) {
  Resources amounts = hardware.cards.empty() ? reserve.each : Resources{};
  for (const InstalledCards& cards : hardware.cards) {
    const auto model = reserve.models.find(cards.card.model);
    amounts = amounts.at_least(model == reserve.models.end() ? reserve.each : model->second);
  }
  amounts.pods = reserve.on() ? 1 : 0;
  return amounts;
}

const GpuForecast& forecast_for(const Hardware& hardware, const ClusterView& view) {
  static const GpuForecast kAtTheStart;
  const auto found = std::ranges::find(view.forecasts, model_of(hardware), &GpuForecast::model);
  return found == view.forecasts.end() ? kAtTheStart : *found;
}

// No more than each GPU's share of `whole`.
inline Resources capped(const Resources& each, const Resources& whole, std::int64_t gpus) {
  const auto cap = [&](std::int64_t Resources::* field) {
    return Int128{each.*field} * gpus <= whole.*field ? each.*field : whole.*field / gpus;
  };
  return {cap(&Resources::cpu_millis), cap(&Resources::memory_bytes),
          cap(&Resources::ephemeral_storage_bytes), 0, each.pods};
}

bool rise_is_allowed(const Room& room, const Resources& share, Decimal max_stranded_per_gpu) {
  const GpuFraction after = stranded_gpus(room.after(share));
  if (after.numerator == 0) return true;
  const GpuFraction before = stranded_gpus(room);

  // Cross-multiplied, so that a rise exactly at the limit passes.
  constexpr std::int64_t kThousand = 1000;
  const auto thousandths =
      static_cast<std::int64_t>(max_stranded_per_gpu.attos() / (Decimal::kOne / kThousand));
  const Int128 rise =
      Int128{after.numerator} * before.denominator - Int128{before.numerator} * after.denominator;
  return rise * kThousand <=
         Int128{after.denominator} * before.denominator * share.gpus * thousandths;
}

// Their GPUs are about to be idle, and they may give back less than those will need.
void count_leaving(Room& room, const NodeView& node, std::int64_t sign) {
  for (const Resources& pod : node.leaving) {
    room.idle_gpus += pod.gpus * sign;
    for (const Resource resource : kReservable) {
      room.available[resource] += std::min(pod[resource], room.per_gpu[resource] * pod.gpus) * sign;
    }
  }
}

Room with_reserve(Room room, const Resources& per_gpu) {
  if (room.unsettled != nullptr) count_leaving(room, *room.unsettled, -1);
  room.per_gpu = per_gpu;
  if (room.unsettled != nullptr) count_leaving(room, *room.unsettled, 1);
  return room;
}

// The node once its bids without GPUs have won, and those with GPUs have won or lost.
template <typename Wins>
Room settled(const Room& room, const Wins& wins) {
  Room result{room.available, room.headroom, room.per_gpu, room.idle_gpus};
  for (const HeldShare& bid : room.unsettled->gpu_bids) {
    if (wins(bid.amounts)) {
      result.idle_gpus -= bid.amounts.gpus;
    } else {
      result.available += bid.amounts;
    }
  }
  return result;
}

// The node once the bids whose bits are set have won, and the others have lost.
Room settled_as(const Room& room, unsigned winners) {
  Room result{room.available, room.headroom, room.per_gpu, room.idle_gpus};
  for (const auto* bids : {&room.unsettled->gpu_bids, &room.unsettled->cpu_bids}) {
    for (const HeldShare& bid : *bids) {
      if ((winners & 1U) != 0) {
        result.idle_gpus -= bid.amounts.gpus;
      } else {
        result.available += bid.amounts;
      }
      winners >>= 1U;
    }
  }
  return result;
}

}  // namespace

std::int64_t Room::reserved(Resource resource) const {
  std::int64_t amount = per_gpu[resource] * idle_gpus;
  if (unsettled == nullptr) return amount;
  for (const HeldShare& bid : unsettled->gpu_bids) {
    amount -= std::min(bid.amounts[resource], per_gpu[resource] * bid.amounts.gpus);
  }
  return std::max<std::int64_t>(amount, 0);
}

Resources Room::reserved() const {
  Resources amounts;
  for (const Resource resource : kReservable) amounts[resource] = reserved(resource);
  return amounts;
}

Rooms::Rooms(const ClusterView& view, const Reserves& reserves)
    : headroom_(reserves.update_headroom), follow_demand_(reserves.per_idle_gpu.adaptive) {
  by_hardware_.reserve(view.hardware.size());
  for (const Hardware& hardware : view.hardware) {
    by_hardware_.push_back({floor_for(hardware, reserves.per_idle_gpu),
                            follow_demand_ ? &forecast_for(hardware, view) : nullptr});
  }
}

Room Rooms::of(const NodeView& node) const {
  const Resources& whole = node.allocatable;
  Room room{node.available(),
            {headroom_.cpu.of(whole.cpu_millis), headroom_.memory.of(whole.memory_bytes),
             headroom_.ephemeral_storage.of(whole.ephemeral_storage_bytes)},
            {},
            node.idle_gpus(),
            node.held.pods > 0 || !node.leaving.empty() ? &node : nullptr};
  if (const std::int64_t gpus = node.installed_gpus; gpus > 0) {
    const auto& [floor, forecast] = by_hardware_[node.hardware];
    room.guarded = room.per_gpu = capped(floor, whole, gpus);
    if (forecast != nullptr) {
      room.per_gpu =
          room.per_gpu.at_least(capped(forecast->worth_keeping, most_kept(whole, *forecast), gpus));
      if (forecast->wanted) room.guarded = room.per_gpu;
    }
  }
  count_leaving(room, node, 1);
  return room;
}

Room Rooms::typical_of(const NodeView& node) const {
  const Room room = of(node);
  const auto& [floor, forecast] = by_hardware_[node.hardware];
  if (forecast == nullptr) return room;
  return with_reserve(room, room.per_gpu.at_most(floor.at_least(forecast->typical)));
}

Resources Rooms::unfaded_on(const NodeView& node) const {
  const auto& [floor, forecast] = by_hardware_[node.hardware];
  if (node.installed_gpus == 0) return {};
  const Resources kept = capped(floor, node.allocatable, node.installed_gpus);
  if (forecast == nullptr) return kept;
  return kept.at_least(
      capped(forecast->ample, most_kept(node.allocatable, {}), node.installed_gpus));
}

GpuFraction stranded_gpus(const Room& room) {
  GpuFraction worst;
  for (const Resource resource : kReservable) {
    const std::int64_t each = room.per_gpu[resource];
    const std::int64_t spare = room.available[resource] - room.headroom[resource];
    const std::int64_t lacking = room.reserved(resource) - std::max<std::int64_t>(spare, 0);
    if (Int128{lacking} * worst.denominator > Int128{worst.numerator} * each && lacking > 0) {
      worst = {lacking, each, resource};
    }
  }
  return worst;
}

bool keeps_headroom(const Room& room, const Resources& share) {
  return share.gpus > 0 || (share + room.headroom).fits_in(room.available);
}

bool keeps_gpu_reserve(const Room& room, const Resources& share) {
  return share.gpus > 0 || room.idle_gpus == 0 || stranded_gpus(room.after(share)).numerator == 0;
}

bool strands_few_gpus(const Room& room, const Resources& share, Decimal max_stranded_per_gpu) {
  return !room_where_it_strands(room, share, max_stranded_per_gpu);
}

bool strands_by_leaving(const Room& room, const Resources& pod) {
  return std::ranges::any_of(kReservable, [&](Resource resource) {
    return pod[resource] < room.per_gpu[resource] * pod.gpus &&
           room.available[resource] - room.headroom[resource] < room.reserved(resource);
  });
}

std::optional<Room> room_where_it_strands(const Room& whole_room, const Resources& share,
                                          Decimal max_stranded_per_gpu) {
  const auto strands = [&](const Room& outcome) {
    return !rise_is_allowed(outcome, share, max_stranded_per_gpu);
  };
  if (share.gpus == 0) return std::nullopt;
  const Room room = with_reserve(whole_room, whole_room.guarded);
  // A share that is within its GPUs' allowance cannot strand too many, whatever the node has left.
  const Int128 allowed = (1 + max_stranded_per_gpu.attos() / Decimal::kOne) * share.gpus;
  const auto within = [&](Resource resource) {
    return room.per_gpu[resource] == 0 || share[resource] <= allowed * room.per_gpu[resource];
  };
  if (std::ranges::all_of(kReservable, within)) return std::nullopt;
  if (room.unsettled == nullptr) return strands(room) ? std::optional(room) : std::nullopt;

  Room replaced = room;
  count_leaving(replaced, *room.unsettled, -1);
  for (const Room* pods : {&std::as_const(replaced), &room}) {
    // A resource is at its scarcest if just those bids win that take more than their reserve of it.
    for (const Resource resource : kReservable) {
      const Room outcome = settled(*pods, [&](const Resources& bid) {
        return bid[resource] > room.per_gpu[resource] * bid.gpus;
      });
      if (strands(outcome)) return outcome;
    }
    // Bids that strand GPUs themselves would hide the rise.
    const Room all_lost{pods->available + room.unsettled->held, room.headroom, room.per_gpu,
                        pods->idle_gpus};
    if (strands(all_lost)) return all_lost;
    // Rarely it takes a mix, in which one resource is short and none was short before.
    const std::size_t bids = room.unsettled->gpu_bids.size() + room.unsettled->cpu_bids.size();
    for (unsigned winners = 1; bids <= kMostBidsTriedEveryWay && winners < 1U << bids; ++winners) {
      if (const Room outcome = settled_as(*pods, winners); strands(outcome)) return outcome;
    }
    if (room.unsettled->leaving.empty()) break;
  }
  return std::nullopt;
}

}  // namespace bidgate::policy
