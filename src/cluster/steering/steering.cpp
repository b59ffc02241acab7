#include "steering.h"

#include "bidgate/policy/placement.h"
#include "bidgate/policy/reserve.h"
#include "inventory/pod_needs.h"

namespace bidgate::cluster {
namespace {

constexpr Duration kAdmittedFor = std::chrono::seconds(10);
constexpr std::size_t kMostAdmitted = 2000;
// A review can be this far ahead of what the watch shows.
constexpr Duration kWatchLag = std::chrono::seconds(2);
// Longer than a controller goes on asking for one pod.
constexpr Duration kBetweenWaits = std::chrono::seconds(30);

// A spot for the pod that has not been handed out, if possible one of exactly its size.
template <typename Serves>
Spot* free_spot(Hold& hold, const Pod& pod, const Serves& serves) {
  for (const bool exactly : {true, false}) {
    for (Spot& spot : hold.spots) {
      if (spot.steered < spot.replicas &&
          (!exactly || hold.requests[spot.service] == pod.as_ordered()) && serves(hold, spot)) {
        return &spot;
      }
    }
  }
  return nullptr;
}

// A lease that is won comes before bids that may be lost.
std::optional<policy::Placement> place_anyhow(const Order& order, const policy::Trial& trial,
                                              const policy::Settings& settings) {
  if (auto placement = policy::place_won(order, trial, settings)) return placement;
  return policy::place_won(order, trial.without_holds(), settings);
}

}  // namespace

Steering::Choice Steering::steer(const Pod& pod, bool dry_run, const policy::Settings& settings,
                                 Time now) {
  const Asked asked{pod, dry_run, settings, now, filter_for(pod, now)};
  if (pod.passthrough_gpus > 0 && keeps_cards_apart(inventory_.view())) return go_back(asked);
  if (Vacancy* vacancy = updates_.vacancy_for(pod, now - kWatchLag)) {
    return take_over(asked, *vacancy);
  }
  if (const std::optional<NodeId> planned = follow_hold(asked)) {
    admit(asked, *planned, /*has_room_kept=*/true);
    return {planned};
  }
  // With no other replica to replace, one that was just handed out must be this pod's too.
  const bool alone = inventory_.pods().seats(pod.namespace_name, group_of(pod)).empty();
  Vacancy* const vacancy = alone ? updates_.vacancy_for(pod, Time::max()) : nullptr;
  return vacancy == nullptr ? join_replicas(asked) : take_over(asked, *vacancy);
}

void Steering::arrived(const Pod& pod) {
  const auto found = std::ranges::find_if(admitted_, [&](const Admitted& entry) {
    return entry.group == group_of(pod) && entry.lease == pod.namespace_name &&
           (pod.preferred_node.empty() || entry.node == pod.preferred_node);
  });
  if (found != admitted_.end()) admitted_.erase(found);
  waiting_since_.erase({pod.namespace_name, group_of(pod)});
}

NodeFilter Steering::filter_for(const Pod& pod, Time now, std::string_view replaced) const {
  NodeFilter filter(pod, inventory_, replaced);
  if (!NodeFilter::minds_neighbours(pod)) return filter;
  for (const Admitted& entry : admitted_) {
    if (now - entry.at < kAdmittedFor) filter.expect(entry);
  }
  return filter;
}

void Steering::admit(const Asked& asked, NodeId node, bool has_room_kept) {
  const Pod& pod = asked.pod;
  if (asked.dry_run || (has_room_kept && !NodeFilter::minds_neighbours(pod))) return;
  while (!admitted_.empty() &&
         (admitted_.size() >= kMostAdmitted || asked.now - admitted_.front().at >= kAdmittedFor)) {
    admitted_.pop_front();
  }
  admitted_.push_back({Neighbour::like(pod, inventory_.view().nodes[node].name),
                       has_room_kept ? Resources{} : pod.request,
                       has_room_kept ? Devices{} : pod.devices(), asked.now});
}

std::optional<NodeId> Steering::follow_hold(const Asked& asked) {
  const Pod& pod = asked.pod;
  const bool dry_run = asked.dry_run;
  const policy::Settings& settings = asked.settings;
  const Lease* lease = inventory_.leases().find(pod.namespace_name);
  if (lease == nullptr || lease->closing) return std::nullopt;
  const policy::ClusterView& view = inventory_.view();
  const auto serves = [&](const Hold& hold, const Spot& spot) {
    return kind_of(hold.requests[spot.service]) == kind_of(pod.as_ordered()) &&
           could_run(pod, view.nodes[spot.node], view) && asked.filter.allows(spot.node);
  };
  const auto hand_out = [&](Spot& spot) {
    if (!dry_run) ++spot.steered;
    return spot.node;
  };

  Census pods = census_of(inventory_, pod.namespace_name);
  ++pods[pod.as_ordered()];
  const std::vector<HoldId> candidates = claims_.candidates_for(*lease, pods);
  Hold* own = book_.claimed_by(pod.namespace_name);
  if (own == nullptr && !candidates.empty()) {
    own = &book_.at(candidates.front());
    if (!dry_run) claims_.claim(*own, *lease, settings);
  }
  if (own == nullptr) return std::nullopt;

  // Minutes have passed since the bid, and most of the bids around it have been lost.
  if (!dry_run && !own->replanned) {
    own->replanned = true;
    book_.plan_again(*own, settings);
  }
  // Pod by pod, a small replica could take the only node that suits a larger one of its group.
  if (!dry_run && pod.interconnect_group != 0) book_.plan_apart(*own, settings);
  if (Spot* spot = free_spot(*own, pod, serves)) return hand_out(*spot);

  // More pods than replicas: the lease may belong to a larger bid of the same owner.
  for (const HoldId id : candidates) {
    Hold& other = book_.at(id);
    if (total_request(other.order, {}).pods <= total_request(own->order, {}).pods) continue;
    if (Spot* spot = free_spot(other, pod, serves)) return hand_out(*spot);
  }

  // Or pods that were admitted were never created, and their spots are handed out again.
  if (dry_run) return std::nullopt;
  for (Spot& spot : own->spots) {
    if (serves(*own, spot)) spot.steered = 0;
  }
  Spot* const spot = free_spot(*own, pod, serves);
  return spot == nullptr ? std::nullopt : std::optional(hand_out(*spot));
}

std::optional<NodeId> Steering::best_node(const Asked& asked, const std::vector<Card>& cards,
                                          Keep keep) {
  const Pod& pod = asked.pod;
  const policy::Settings& settings = asked.settings;
  const Order any_card{.services = {service_like(pod.request, pod.needs)}};
  Order same_card = any_card;
  std::vector<Card> wanted = cards;
  std::erase_if(
      wanted, [&](const Card& card) { return !policy::accepts(any_card.services.front(), card); });
  if (!wanted.empty()) same_card.services.front().cards = std::move(wanted);

  policy::Trial trial = inventory_.view();
  for (const Admitted& entry : admitted_) {
    const std::optional<NodeId> id = inventory_.find_node(entry.node);
    if (id && asked.now - entry.at < kAdmittedFor) {
      trial.change(*id).expect(entry.request, entry.devices);
    }
  }
  const auto place = [&]() -> std::optional<NodeId> {
    std::optional<policy::Placement> placement;
    if (keep == Keep::TheRules) {
      placement = policy::place_by_the_rules(same_card, trial, settings);
    } else {
      placement = place_anyhow(same_card, trial, settings);
      if (!placement && same_card != any_card) placement = place_anyhow(any_card, trial, settings);
    }
    return placement ? std::optional(placement->front().node) : std::nullopt;
  };

  // The first choice nearly always passes, which spares testing every node.
  std::optional<NodeId> best = place();
  if (best && !asked.filter.allows(*best)) {
    for (NodeId id = 0; id < trial.node_count(); ++id) {
      if (trial.node(id).eligible() && !asked.filter.allows(id)) {
        trial.change(id).exclusion = Exclusion::Tainted;
      }
    }
    best = place();
  }
  if (best) admit(asked, *best, /*has_room_kept=*/false);
  return best;
}

// We plan nothing on such cards, so the only place that we know for the pod is its predecessor's.
Steering::Choice Steering::go_back(const Asked& asked) {
  const Vacancy* const vacancy = updates_.vacancy_for(asked.pod, Time::max());
  const std::optional<NodeId> own = vacancy ? inventory_.find_node(vacancy->node) : std::nullopt;
  if (!own || !inventory_.view().nodes[*own].eligible() ||
      !filter_for(asked.pod, asked.now, vacancy->pod).allows(*own)) {
    return {};
  }
  return !vacancy->gone && asked.now < vacancy->wait_until ? Choice{.wait = true} : Choice{own};
}

Steering::Choice Steering::take_over(const Asked& asked, Vacancy& vacancy) {
  const Pod& pod = asked.pod;
  const policy::ClusterView& view = inventory_.view();
  std::optional<NodeId> own = inventory_.find_node(vacancy.node);
  if (own) {
    const policy::NodeView& node = view.nodes[*own];
    const Resources room = vacancy.gone ? node.free() : node.free() + vacancy.request;
    if (!pod.request.fits_in(room) || !could_run(pod, node, view) ||
        !filter_for(pod, asked.now, vacancy.pod).allows(*own)) {
      own.reset();
    }
  }
  std::optional<NodeId> node;
  if (own && vacancy.gone) {
    node = own;
    admit(asked, *own, /*has_room_kept=*/true);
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
  const auto bound = [](const PodTable::Seat& seat) { return seat.node != nullptr; };
  if (asked.dry_run || lease == nullptr || lease->closing ||
      std::ranges::none_of(inventory_.pods().load_of(pod.namespace_name).seats, bound)) {
    return false;
  }
  std::erase_if(waiting_since_,
                [&](const auto& entry) { return asked.now - entry.second >= kBetweenWaits; });
  const Time since =
      waiting_since_.try_emplace({pod.namespace_name, group_of(pod)}, asked.now).first->second;
  return asked.now - since < kWatchLag;
}

}  // namespace bidgate::cluster
