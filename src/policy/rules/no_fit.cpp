// What the nodes lack, for an order that fits nowhere.

#include "bidgate/policy/placement.h"
#include "room.h"

namespace bidgate::policy {
namespace {

struct Census {
  std::int64_t nodes = 0;
  std::int64_t replicas = 0;
  Lacks lacks;
};

// What one kind of hardware is to a service.
struct Match {
  std::optional<Lack> lack;
  CardCounts cards;
};

Match match_of(const Service& service, const Hardware& hardware) {
  Match match{.cards = count_cards(service, hardware)};
  if (!has_architecture(hardware, service)) {
    match.lack = Lack::Architecture;
  } else if (service.gpus > 0 && match.cards.most_per_replica() == 0) {
    match.lack = Lack::Card;
  } else if (!has_storage_classes(hardware, service)) {
    match.lack = Lack::StorageClass;
  }
  return match;
}

std::optional<Lack> lack_of_gpus(std::int64_t gpus, const GpuPool& pool) {
  if (gpus > pool.most_per_replica) {
    return gpus > pool.certain(pool.unheld) ? Lack::Gpus : Lack::WholeCards;
  }
  if (gpus > pool.unheld) return Lack::Gpus;
  if (gpus > pool.certain(pool.unheld)) return Lack::ChoiceOfCard;
  return std::nullopt;
}

// Counts why the node does not take `request`, with how much it has of that.
void count_lack(const Piece& piece, const Resources& request, const NodeView& node,
                const Match& match, Lacks& lacks) {
  const auto count = [&](Lack lack, std::int64_t available = 0) {
    ++lacks.nodes.at(static_cast<std::size_t>(lack));
    if (const std::optional<Resource> resource = resource_of(lack)) {
      lacks.most_available[*resource] = std::max(lacks.most_available[*resource], available);
    }
  };
  if (!node.eligible()) return count(Lack::Closed);
  if (match.lack) return count(*match.lack);
  if (const std::int64_t gpus = request.gpus; gpus > 0) {
    const GpuPool pool = gpu_pool(match.cards, node);
    if (const std::optional<Lack> lack = lack_of_gpus(gpus, pool)) {
      return count(*lack, std::min(pool.available, pool.most_per_replica));
    }
    if (piece.group != 0 && gpus > node.devices.unheld_rdma_units()) return count(Lack::Rdma);
  }
  const Resources room = (node.allocatable - node.used - node.pending).at_least_zero();
  for (const Resource resource : kAllResources) {
    if (request[resource] <= room[resource]) continue;
    return count(static_cast<Lack>(static_cast<int>(Lack::Cpu) + static_cast<int>(resource)),
                 std::max<std::int64_t>(room[resource] - node.held[resource], 0));
  }
  count(Lack::Held);
}

// With `one_more`, a node that takes some replicas is counted too, by what stops the next.
Census take_census(const Piece& piece, const Service& service, const Problem& problem,
                   bool one_more = false) {
  const ClusterView& view = problem.view();
  std::vector<Match> matches;
  matches.reserve(view.hardware.size());
  for (const Hardware& hardware : view.hardware) matches.push_back(match_of(service, hardware));

  Census census;
  const std::vector<Opening>& openings = problem.openings();
  auto opening = openings.begin();
  for (NodeId id = 0; id < problem.trial().node_count(); ++id) {
    const NodeView& node = problem.node(id);
    if (node.exclusion == Exclusion::Absent) continue;
    ++census.nodes;
    if (opening != openings.end() && opening->node == id) {
      ++opening;
      const std::int64_t replicas = problem.room_for(piece, node, {}, piece.count);
      census.replicas += replicas;
      if (replicas > 0 && one_more && piece.group == 0) {
        count_lack(piece, piece.request * (replicas + 1), node, matches[node.hardware],
                   census.lacks);
      }
      if (replicas > 0) continue;
    }
    count_lack(piece, piece.request, node, matches[node.hardware], census.lacks);
  }
  return census;
}

// The later count_lack() tests for a lack, the more of the replica its node has.
Lack nearest_of(const Lacks& lacks) {
  using enum Lack;
  for (const Lack lack : {Held, Slot, Disk, Memory, Cpu, Rdma, ChoiceOfCard, WholeCards, Gpus,
                          StorageClass, Card, Architecture}) {
    if (lacks.some(lack)) return lack;
  }
  return Closed;
}

Replica replica_of(const Piece& piece, const Service& service, const Lacks& lacks) {
  Replica replica{piece.request,          service.cards,        {},
                  lacks.some(Lack::Disk), service.architecture, piece.group != 0};
  for (const Volume& volume : service.volumes) {
    if (volume.persistent() && lacks.some(Lack::StorageClass)) {
      replica.storage_classes.push_back(volume.storage_class);
    }
  }
  return replica;
}

}  // namespace

Refusal explain_no_fit(const Problem& problem, bool find_nearest) {
  const Order& order = problem.order();
  for (std::size_t index = 0; index < problem.piece_count(0); ++index) {
    const Piece& piece = problem.pieces()[index];
    const Service& service = order.services[piece.services.front()];
    Census census = take_census(piece, service, problem);
    if (census.replicas >= piece.count) continue;
    if (find_nearest) {
      census.lacks.nearest =
          nearest_of(take_census(piece, service, problem, /*one_more=*/true).lacks);
    }

    const Replica replica = replica_of(piece, service, census.lacks);
    const Counted nodes{census.nodes, "node"};
    if (census.replicas == 0) return says::kNoNodeFits(nodes, replica, census.lacks);
    Refusal refusal = says::kTooFewFit(census.replicas, piece.count, replica, nodes, census.lacks);
    if (piece.group != 0) refusal += says::kGroupTakesDistinctNodes();
    return refusal;
  }
  Refusal refusal = says::kFitOnlyApart(std::ssize(order.services));
  if (std::ranges::any_of(problem.pieces(), [](const Piece& piece) { return piece.group != 0; })) {
    refusal += says::kGroupTakesDistinctNodes();
  }
  return refusal;
}

}  // namespace bidgate::policy
