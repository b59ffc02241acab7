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

Lack lack_of(const Piece& piece, const NodeView& node, const std::vector<bool>& has_card) {
  const std::int64_t other_cards = piece.other_cards[node.hardware];
  if (!node.eligible()) return Lack::Closed;
  if (other_cards == kUnsuited) {
    return has_card[node.hardware] ? Lack::StorageClass : Lack::Card;
  }
  Resources room = (node.allocatable - node.used - node.pending).at_least_zero();
  room.gpus -= other_cards;
  if (piece.request.gpus > room.gpus) return Lack::Gpus;
  for (const Resource resource : kAllResources) {
    if (piece.request[resource] > room[resource]) {
      return static_cast<Lack>(static_cast<int>(Lack::Cpu) + static_cast<int>(resource));
    }
  }
  return Lack::Held;
}

Census take_census(const Piece& piece, Service service, const Problem& problem) {
  const ClusterView& view = problem.view();
  service.volumes.clear();
  std::vector<bool> has_card;
  has_card.reserve(view.hardware.size());
  for (const Hardware& hardware : view.hardware) has_card.push_back(suits(hardware, service));

  Census census;
  const std::vector<Opening>& openings = problem.openings();
  auto opening = openings.begin();
  for (NodeId id = 0; id < problem.trial().node_count(); ++id) {
    const NodeView& node = problem.node(id);
    if (node.exclusion == Exclusion::Absent) continue;
    ++census.nodes;
    if (opening != openings.end() && opening->node == id) {
      ++opening;
      const std::int64_t replicas = Problem::room_for(piece, node, {}, piece.count);
      census.replicas += replicas;
      if (replicas > 0) continue;
    }
    const Lack lack = lack_of(piece, node, has_card);
    ++census.lacks.nodes.at(static_cast<std::size_t>(lack));
    if (const std::optional<Resource> resource = resource_of(lack)) {
      std::int64_t& most = census.lacks.most_available[*resource];
      most = std::max(most, node.available()[*resource]);
    }
  }
  return census;
}

Replica replica_of(const Piece& piece, const Service& service, const Lacks& lacks) {
  Replica replica{piece.request, service.cards, {}, lacks.some(Lack::Disk)};
  for (const Volume& volume : service.volumes) {
    if (volume.persistent() && lacks.some(Lack::StorageClass)) {
      replica.storage_classes.push_back(volume.storage_class);
    }
  }
  return replica;
}

}  // namespace

Refusal explain_no_fit(const Problem& problem) {
  const Order& order = problem.order();
  for (std::size_t index = 0; index < problem.piece_count(0); ++index) {
    const Piece& piece = problem.pieces()[index];
    const Service& service = order.services[piece.services.front()];
    const Census census = take_census(piece, service, problem);
    if (census.replicas >= piece.count) continue;

    const Replica replica = replica_of(piece, service, census.lacks);
    const Counted nodes{census.nodes, "node"};
    return census.replicas == 0
               ? says::kNoNodeFits(nodes, replica, census.lacks)
               : says::kTooFewFit(census.replicas, piece.count, replica, nodes, census.lacks);
  }
  return says::kFitOnlyApart(std::ssize(order.services));
}

}  // namespace bidgate::policy
