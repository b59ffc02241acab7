// The part of HoldBook that gives a hold new nodes.

#include <utility>

#include "bidgate/policy/placement.h"
#include "hold_book.h"

namespace bidgate::cluster {
namespace {

// Each costs a placement. The rest wait for the next order or tick.
constexpr int kMostRepairsAtOnce = 32;

bool overbooked(const policy::NodeView& node) {
  return node.held.pods > 0 &&
         (!node.eligible() ||
          !node.held.fits_in((node.allocatable - node.used - node.pending).at_least_zero()));
}

}  // namespace

bool HoldBook::plan(Hold& hold, const std::vector<std::int64_t>& replicas,
                    const policy::Settings& settings) {
  Order order;
  std::vector<std::uint32_t> origins;
  for (std::uint32_t index = 0; index < replicas.size(); ++index) {
    if (replicas[index] == 0) continue;
    order.services.push_back(hold.order.services[index]);
    order.services.back().count = replicas[index];
    origins.push_back(index);
  }
  if (origins.empty()) return false;

  policy::ClusterView& view = inventory_.view();
  const auto show_own_room = [&](std::int64_t sign) {
    for (const Spot& spot : hold.spots) {
      view.nodes[spot.node].held += hold.requests[spot.service] * (spot.replicas * sign);
    }
  };
  show_own_room(-1);
  const std::optional<policy::Placement> placement = policy::place_won(order, view, settings);
  show_own_room(1);
  if (!placement) return false;

  std::vector<Spot> spots;
  spots.reserve(placement->size());
  for (const policy::Assignment& assignment : *placement) {
    spots.push_back({origins[assignment.service], assignment.node, assignment.replicas});
  }
  set_spots(hold, std::move(spots));
  return true;
}

bool HoldBook::plan_again(Hold& hold, const policy::Settings& settings) {
  std::vector<std::int64_t> replicas(hold.requests.size());
  for (const Spot& spot : hold.spots) replicas[spot.service] += spot.replicas;
  return plan(hold, replicas, settings);
}

bool HoldBook::repair(const policy::Settings& settings) {
  if (!std::exchange(may_need_repair_, false)) return false;
  const std::vector<policy::NodeView>& nodes = inventory_.view().nodes;
  some_lack_room_ = !open_.empty() && std::any_of(nodes.begin(), nodes.end(), overbooked);
  if (!some_lack_room_) return false;

  bool moved = false;
  int attempts = 0;
  // Newest first: an older bid is nearer to its pods, which may already be steered.
  for (auto id = open_.rbegin(); id != open_.rend() && attempts < kMostRepairsAtOnce; ++id) {
    Hold& hold = at(*id);
    if (std::none_of(hold.spots.begin(), hold.spots.end(),
                     [&](const Spot& spot) { return overbooked(nodes[spot.node]); })) {
      continue;
    }
    ++attempts;
    moved = plan_again(hold, settings) || moved;
  }
  return moved;
}

}  // namespace bidgate::cluster
