#pragma once

// How records of format 1 differ. Nothing writes them any more, so this file never changes.
//
// A struct had no length, and was the first members of its description. Members that came later
// follow the whole record, as its extras, and a record from before them simply ends.

#include <concepts>
#include <cstddef>

#include "bidgate/journal/record.h"

namespace bidgate::journal::format1 {

template <typename Struct, typename... Structs>
inline constexpr bool kOneOf = (std::same_as<Struct, Structs> || ...);

template <typename Struct>
constexpr std::size_t members_in_place() {
  using namespace cluster;
  using namespace policy;
  if (kOneOf<Struct, NodeSeen, NodeGone, NodesListed, PodSeen, LeaseSeen, LeaseGone>) return 1;
  if (kOneOf<Struct, SourcesChanged, Steered, Configured>) return 1;
  if (kOneOf<Struct, InstalledCards, Hardware, Volume, Price>) return 2;
  if (kOneOf<Struct, ProviderRecord, PodGone, Fresh>) return 2;
  if (kOneOf<Struct, SavedState, StatusFetched, Placed, Freshness>) return 3;
  if (kOneOf<Struct, Source<Decimal>, Source<std::shared_ptr<const Addresses>>>) return 3;
  if (kOneOf<Struct, Source<StorageByClass>, Source<std::int64_t>>) return 3;
  if (kOneOf<Struct, Card, Node, Lease, ProviderStatus, PaidLease>) return 4;
  if (kOneOf<Struct, SavedHold::Spot, Update, NodeSize, SizeUse>) return 4;
  if (kOneOf<Struct, Resources, Order, Sources, InactiveLeases>) return 5;
  if (kOneOf<Struct, GpuHistory>) return 6;
  if (kOneOf<Struct, Vacancy>) return 7;
  if (kOneOf<Struct, Service, SavedHold, Checkpoint>) return 8;
  if (kOneOf<Struct, Pod>) return 10;
  return 0;
}

// `in` is a Decoder. Most records have no extras.
void read_extras(auto& /*record*/, auto& /*in*/) {}

void read_extras(Pod& pod, auto& in) {
  in(pod.passthrough_gpus, pod.service, pod.revision, pod.unordered, pod.grace_seconds);
}
void read_extras(cluster::PodSeen& seen, auto& in) {
  read_extras(seen.pod, in);
}
void read_extras(Steered& steered, auto& in) {
  read_extras(steered.pod, in);
}
void read_extras(cluster::NodeSeen& seen, auto& in) {
  in(seen.node.passthrough_gpus);
}
void read_extras(cluster::NodesListed& listed, auto& in) {
  for (Node& node : listed.nodes) in(node.passthrough_gpus);
}
void read_extras(cluster::SavedState& memory, auto& in) {
  for (cluster::SavedHold& hold : memory.holds) in(hold.asked, hold.listed_pending);
  cluster::ProviderRecord& provider = memory.provider;
  in(provider.briefly, provider.down_since, provider.stayed_down, provider.had_active,
     provider.stuck, memory.updates);
  if (in.goes_on()) in(memory.gpus);
}
void read_extras(Checkpoint& point, auto& in) {
  if (point.nodes) {
    for (Node& node : *point.nodes) in(node.passthrough_gpus);
  }
  read_extras(point.memory, in);
}

// The `detail` of an order or a check.
void read_detail(Answered& answer, auto& in) {
  Order& order = answer.order;
  in(answer.price, order.services, order.max_price, order.denom, order.price_precision,
     answer.placement);
  if (in.goes_on()) answer.cards.resize(answer.placement.size());
  for (Card& card : answer.cards) in(card);
}

}  // namespace bidgate::journal::format1
