// The part of Steering that places a pod which replaces another.

#include "bidgate/policy/reserve.h"
#include "inventory/pod_needs.h"
#include "steering.h"

namespace bidgate::cluster {
namespace {

// Longer than a controller goes on asking for one pod.
constexpr Duration kBetweenWaits = std::chrono::seconds(30);

}  // namespace

// We plan nothing on such cards, so the only place that we know for the pod is its predecessor's.
Steering::Choice Steering::go_back(const Pod& pod, Time now) {
  const Vacancy* const vacancy = updates_.vacancy_for(pod, Time::max());
  const std::optional<NodeId> own = vacancy ? inventory_.find_node(vacancy->node) : std::nullopt;
  if (!own || !inventory_.view().nodes[*own].eligible()) return {};
  return !vacancy->gone && now < vacancy->wait_until ? Choice{.wait = true} : Choice{own};
}

Steering::Choice Steering::take_over(const Asked& asked, Vacancy& vacancy) {
  const Pod& pod = asked.pod;
  const policy::ClusterView& view = inventory_.view();
  std::optional<NodeId> own = inventory_.find_node(vacancy.node);
  if (own) {
    const policy::NodeView& node = view.nodes[*own];
    const Resources room = vacancy.gone ? node.free() : node.free() + vacancy.request;
    if (!pod.request.fits_in(room) || !could_run(pod, node, view)) own.reset();
  }
  std::optional<NodeId> node;
  if (own && vacancy.gone) {
    node = own;
  } else if (!own || !policy::strands_by_leaving(
                         policy::Rooms(view, asked.settings.reserve).of(view.nodes[*own]),
                         vacancy.request)) {
    node = best_node(asked, vacancy.cards, Keep::TheRules);
  }
  if (!node && own && asked.now < vacancy.wait_until) return {.wait = true};
  if (!node) node = best_node(asked, vacancy.cards, Keep::WhatCanBeKept);
  if (!asked.dry_run) vacancy.handed_out = asked.now;
  return {node ? node : own};
}

// The pod has no hold and no vacancy. If the lease has other pods, it may be about to replace
// one whose deletion the watch has yet to show, or which stays until the new pod is Ready.
Steering::Choice Steering::join_replicas(const Asked& asked) {
  const std::vector<Card> cards = cards_of_replicas(asked.pod);
  if (const std::optional<NodeId> node = best_node(asked, cards, Keep::TheRules)) return {node};
  if (waits_for_the_watch(asked)) return {.wait = true};
  return {best_node(asked, cards, Keep::WhatCanBeKept)};
}

// Those of the replicas that it may replace, or else those that its lease's bid was priced on.
std::vector<Card> Steering::cards_of_replicas(const Pod& pod) {
  if (pod.request.gpus == 0) return {};
  std::set<Card> cards;
  for (const bool older_only : {true, false}) {
    for (const PodTable::Seat& seat : inventory_.pods().seats(pod.namespace_name, group_of(pod))) {
      if (seat.node == nullptr || (older_only && seat.revision == pod.revision)) continue;
      for (Card& card : inventory_.cards_of(*seat.node)) cards.insert(std::move(card));
    }
    if (!cards.empty()) return {cards.begin(), cards.end()};
  }
  if (const Hold* const hold = book_.claimed_by(pod.namespace_name)) {
    for (std::size_t index = 0; index < hold->requests.size(); ++index) {
      if (kind_of(hold->requests[index]) != kind_of(pod.as_ordered())) continue;
      cards.insert(hold->order.services[index].cards.begin(),
                   hold->order.services[index].cards.end());
    }
  }
  return {cards.begin(), cards.end()};
}

bool Steering::waits_for_the_watch(const Asked& asked) {
  const Pod& pod = asked.pod;
  const Lease* const lease = inventory_.leases().find(pod.namespace_name);
  const auto load = inventory_.pods().by_lease().find(pod.namespace_name);
  const auto bound = [](const PodTable::Seat& seat) { return seat.node != nullptr; };
  if (asked.dry_run || lease == nullptr || lease->closing ||
      load == inventory_.pods().by_lease().end() ||
      std::ranges::none_of(load->second.seats, bound)) {
    return false;
  }
  std::erase_if(waiting_since_,
                [&](const auto& entry) { return asked.now - entry.second >= kBetweenWaits; });
  const Time since =
      waiting_since_.try_emplace({pod.namespace_name, group_of(pod)}, asked.now).first->second;
  return asked.now - since < kWatchLag;
}

}  // namespace bidgate::cluster
