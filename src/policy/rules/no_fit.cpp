#include <fmt/core.h>

#include "bidgate/policy/placement.h"
#include "no_room.h"

namespace bidgate::policy {
namespace {

// Why a node takes no replica. The last five follow the order of Resource.
enum class Lack : std::uint8_t { Closed, Card, StorageClass, Held, Cpu, Memory, Disk, Gpus, Slot };

struct Wording {
  std::string_view one;
  std::string_view many;
};

constexpr std::array<Wording, 9> kWordings{{
    {"is closed to leases", "are closed to leases"},
    {"has no such GPU", "have no such GPU"},
    {"lacks the storage class", "lack the storage class"},
    {"is held for open bids", "are held for open bids"},
    {"lacks CPU", "lack CPU"},
    {"lacks memory", "lack memory"},
    {"lacks ephemeral storage", "lack ephemeral storage"},
    {"has too few free GPUs", "have too few free GPUs"},
    {"has no pod slot", "have no pod slot"},
}};

struct Census {
  std::int64_t nodes = 0;
  std::int64_t replicas = 0;
  std::array<std::int64_t, kWordings.size()> lacking{};
  Resources most_available;  // On any one suitable node, for each resource.

  bool some_lack(Lack lack) const { return lacking.at(static_cast<std::size_t>(lack)) > 0; }
};

Lack lack_of(const Piece& piece, const NodeView& node, const std::vector<bool>& has_card) {
  const std::int64_t other_cards = piece.other_cards[node.hardware];
  if (!node.eligible()) return Lack::Closed;
  if (other_cards == Piece::kUnsuited) {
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
  for (const NodeView& node : view.nodes) {
    if (node.exclusion == Exclusion::Absent) continue;
    ++census.nodes;
    if (opening != openings.end() && &view.nodes[opening->node] == &node) {
      ++opening;
      const std::int64_t replicas = Problem::room_for(piece, node, {}, piece.count);
      census.replicas += replicas;
      if (replicas > 0) continue;
    }
    const Lack lack = lack_of(piece, node, has_card);
    ++census.lacking.at(static_cast<std::size_t>(lack));
    if (lack >= Lack::Cpu) {
      const Resource resource =
          kAllResources.at(static_cast<int>(lack) - static_cast<int>(Lack::Cpu));
      census.most_available[resource] =
          std::max(census.most_available[resource], node.available()[resource]);
    }
  }
  return census;
}

// "8 GPUs (a100 80Gi), 4 CPU and 16Gi of memory".
std::string describe_replica(const Piece& piece, const Service& service) {
  constexpr std::size_t kMostCardsNamed = 4;
  std::string text;
  if (service.gpus > 0) {
    text = describe(Resource::Gpu, service.gpus);
    for (std::size_t at = 0; at < std::min(service.cards.size(), kMostCardsNamed); ++at) {
      text += (at == 0 ? " (" : " or ") + describe(service.cards[at]);
    }
    text += service.cards.empty() ? ", " : "), ";
  }
  return text + describe(Resource::Cpu, piece.request.cpu_millis) + " and " +
         describe(Resource::Memory, piece.request.memory_bytes);
}

// ", with a beta3 volume". Storage is named only where it is what some node lacks.
std::string describe_storage(const Piece& piece, const Service& service, const Census& census) {
  std::string text;
  const auto add = [&](const std::string& part) {
    text += (text.empty() ? ", with " : " and ") + part;
  };
  if (census.some_lack(Lack::Disk)) {
    add(describe(Resource::EphemeralStorage, piece.request.ephemeral_storage_bytes));
  }
  for (const Volume& volume : service.volumes) {
    if (volume.persistent() && census.some_lack(Lack::StorageClass)) {
      add(fmt::format("a {} volume", volume.storage_class));
    }
  }
  return text;
}

std::string describe_lacks(const Census& census) {
  std::string text;
  for (std::size_t lack = 0; lack < kWordings.size(); ++lack) {
    const std::int64_t nodes = census.lacking.at(lack);
    if (nodes == 0) continue;
    text += fmt::format("{} {} {}", text.empty() ? ":" : ",", nodes,
                        nodes == 1 ? kWordings.at(lack).one : kWordings.at(lack).many);
    if (lack >= static_cast<std::size_t>(Lack::Cpu) &&
        lack != static_cast<std::size_t>(Lack::Slot)) {
      const Resource resource = kAllResources.at(lack - static_cast<std::size_t>(Lack::Cpu));
      text +=
          fmt::format(" (at most {} free)", describe(resource, census.most_available[resource]));
    }
  }
  return text;
}

}  // namespace

Reason explain_no_fit(const Order& order, const Problem& problem) {
  for (std::size_t index = 0; index < problem.piece_count(0); ++index) {
    const Piece& piece = problem.pieces()[index];
    const Service& service = order.services[piece.services.front()];
    const Census census = take_census(piece, service, problem);
    if (census.replicas >= piece.count) continue;

    const std::string replica =
        describe_replica(piece, service) + describe_storage(piece, service, census);
    const char* plural = census.nodes == 1 ? "" : "s";
    const std::string summary =
        census.replicas == 0
            ? fmt::format("0 of {} node{} fit a replica of {}", census.nodes, plural, replica)
            : fmt::format("only {} of {} replicas of {} fit on {} node{}", census.replicas,
                          piece.count, replica, census.nodes, plural);
    return {ReasonCode::NoCapacity, summary + describe_lacks(census)};
  }
  return {ReasonCode::NoCapacity,
          fmt::format("each of the {} services fits by itself, but not all of them together",
                      order.services.size())};
}

}  // namespace bidgate::policy
