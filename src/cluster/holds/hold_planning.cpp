// The part of HoldBook that gives a hold new nodes.

#include <utility>

#include "bidgate/policy/placement.h"
#include "hold_book.h"
#include "inventory/pod_needs.h"

namespace bidgate::cluster {
namespace {

// Holds that have no room at all are tried again at every change, and each try costs a placement.
constexpr std::size_t kMostSizesTriedInVain = 32;

// For each resource, the most that any node has.
Resources most_available(const std::vector<policy::NodeView>& nodes) {
  Resources most;
  for (const policy::NodeView& node : nodes) {
    if (node.eligible()) most = most.at_least(node.available());
  }
  return most;
}

bool overbooked(const policy::NodeView& node) {
  return node.held.pods > 0 &&
         (!node.held.fits_in(room_for_pods(node)) || policy::devices_overbooked(node));
}

// Those that are still held, by service.
std::vector<std::int64_t> replicas_in(const Hold& hold) {
  std::vector<std::int64_t> replicas(hold.requests.size());
  for (const Spot& spot : hold.spots) replicas[spot.service] += spot.replicas;
  return replicas;
}

// Some of a hold's replicas, as an order.
struct Remainder {
  Order order;
  std::vector<std::uint32_t> origins;  // Of its services, in the hold.

  std::vector<Spot> spots_for(const policy::Placement& placement) const {
    std::vector<Spot> spots;
    spots.reserve(placement.size());
    for (const auto& [service, node, replicas] : placement) {
      spots.push_back({origins[service], node, replicas});
    }
    return spots;
  }
};

Remainder remainder_of(const Hold& hold, const std::vector<std::int64_t>& replicas) {
  Remainder rest;
  for (std::uint32_t index = 0; index < replicas.size(); ++index) {
    if (replicas[index] == 0) continue;
    rest.order.services.push_back(hold.order.services[index]);
    rest.order.services.back().count = replicas[index];
    rest.origins.push_back(index);
  }
  return rest;
}

// As many replicas of each service as fit.
policy::Placement place_in_part(const Order& order, policy::Trial trial,
                                const policy::Settings& settings) {
  policy::Placement placement;
  for (std::uint32_t index = 0; index < order.services.size(); ++index) {
    const Service& service = order.services[index];
    for (const policy::Assignment& part : policy::place_what_fits(service, trial, settings)) {
      placement.push_back({index, part.node, part.replicas});
      policy::NodeView& node = trial.change(part.node);
      node.held += replica_request(service, settings.overcommit) * part.replicas;
      node.devices.held += policy::replica_devices(service) * part.replicas;
    }
  }
  return placement;
}

policy::Trial without_own_room(const Hold& hold, policy::Trial trial) {
  for (const Spot& spot : hold.spots) {
    if (!trial.node(spot.node).eligible()) continue;
    trial.change(spot.node).hold({hold.id, hold.requests[spot.service] * -spot.replicas},
                                 hold.reservation.gpus > 0, hold.devices_of(spot) * -1);
  }
  return trial;
}

}  // namespace

bool HoldBook::plan(Hold& hold, const std::vector<std::int64_t>& replicas,
                    const policy::Settings& settings) {
  const Remainder rest = remainder_of(hold, replicas);
  const Order& order = rest.order;
  if (order.services.empty()) return false;

  const policy::ClusterView& view = inventory_.view();
  // A plan that still fits kept the rules when it was made, so only one that keeps them is better.
  const bool still_fits =
      replicas == replicas_in(hold) && std::ranges::none_of(hold.spots, [&](const Spot& spot) {
        return overbooked(view.nodes[spot.node]);
      });
  const policy::Trial trial = without_own_room(hold, view);
  std::optional<policy::Placement> placement =
      (still_fits ? policy::place_by_the_rules : policy::place_won)(order, trial, settings);
  if (!placement && !still_fits) placement = place_in_part(order, trial, settings);
  if (!placement) return false;

  std::vector<Spot> spots = rest.spots_for(*placement);
  std::vector<std::int64_t> homeless = replicas;
  for (const Spot& spot : spots) homeless[spot.service] -= spot.replicas;
  // These wait on a node that does not exist, so repair() gives them the first room that comes
  // free.
  for (const std::uint32_t index : rest.origins) {
    if (homeless[index] == 0) continue;
    spots.push_back({index, inventory_.id_of(""), homeless[index]});
    some_lack_room_ = true;
  }
  if (spots == hold.spots) return false;
  set_spots(hold, std::move(spots));
  return true;
}

void HoldBook::revive(Hold& hold, const policy::Settings& settings) {
  set_standing(hold, Standing::Live);
  hold.replanned = false;
  std::vector<std::int64_t> replicas;
  replicas.reserve(hold.order.services.size());
  for (const Service& service : hold.order.services) replicas.push_back(service.count);
  inventory_.settle(settings);
  plan(hold, replicas, settings);
}

bool HoldBook::plan_again(Hold& hold, const policy::Settings& settings) {
  return plan(hold, replicas_in(hold), settings);
}

void HoldBook::plan_apart(Hold& hold, const policy::Settings& settings) {
  std::int64_t unsteered_gpus = 0;
  for (const Spot& spot : hold.spots) {
    unsteered_gpus += hold.requests[spot.service].gpus * (spot.replicas - spot.steered);
  }
  if (unsteered_gpus < hold.reservation.gpus) return;

  Remainder rest = remainder_of(hold, replicas_in(hold));
  for (Service& service : rest.order.services) {
    if (service.gpus > 0) service.interconnect_group = "all";
  }
  if (!asks_for_gpus(rest.order)) return;
  const policy::Trial trial = without_own_room(hold, inventory_.view());
  if (const auto placement = policy::place_won(rest.order, trial, settings)) {
    set_spots(hold, rest.spots_for(*placement));
  }
}

bool HoldBook::repair(const policy::Settings& settings) {
  if (!std::exchange(may_need_repair_, false)) return false;
  const std::vector<policy::NodeView>& nodes = inventory_.view().nodes;
  some_lack_room_ = !live_.empty() && std::ranges::any_of(nodes, overbooked);
  if (!some_lack_room_) return false;

  const auto waits = [&](const Spot& spot) { return nodes[spot.node].name.empty(); };
  // Newest first: an older bid is nearer to its pods, which may already be steered.
  bool moved = false;
  std::vector<HoldId> homeless;
  for (auto id = live_.rbegin(); id != live_.rend(); ++id) {
    Hold& hold = at(*id);
    const auto displaced = [&](const Spot& spot) {
      return !waits(spot) && overbooked(nodes[spot.node]);
    };
    if (std::ranges::any_of(hold.spots, displaced)) {
      moved = plan_again(hold, settings) || moved;
    } else if (std::ranges::any_of(hold.spots, waits)) {
      homeless.push_back(*id);
    }
  }

  const Resources most = homeless.empty() ? Resources{} : most_available(nodes);
  std::vector<const Order*> in_vain;
  for (const HoldId id : homeless) {
    Hold& hold = at(id);
    const auto may_fit = [&](const Spot& spot) {
      return waits(spot) && hold.requests[spot.service].fits_in(most);
    };
    const auto alike = [&](const Order* tried) { return tried->services == hold.order.services; };
    if (std::ranges::none_of(hold.spots, may_fit) || std::ranges::any_of(in_vain, alike)) continue;
    if (plan_again(hold, settings)) {
      moved = true;
    } else {
      in_vain.push_back(&hold.order);
    }
    if (in_vain.size() == kMostSizesTriedInVain) break;
  }
  return moved;
}

}  // namespace bidgate::cluster
