#include "claims.h"

#include <tuple>

namespace bidgate::cluster {
namespace {

// How well a hold accounts for some pods. Lower is better.
enum class Match : std::uint8_t { Exactly, ByKind, Partly, Not };

Census census_of(const Hold& hold) {
  Census replicas;
  for (std::size_t index = 0; index < hold.requests.size(); ++index) {
    replicas[hold.requests[index]] += hold.order.services[index].count;
  }
  return replicas;
}

std::map<ReplicaKind, std::int64_t> by_kind(const Census& census) {
  std::map<ReplicaKind, std::int64_t> counts;
  for (const auto& [request, count] : census) counts[kind_of(request)] += count;
  return counts;
}

template <typename Counts>
bool covers(const Counts& replicas, const Counts& pods) {
  return std::ranges::all_of(pods, [&](const auto& entry) {
    const auto found = replicas.find(entry.first);
    return found != replicas.end() && found->second >= entry.second;
  });
}

Match match(const Hold& hold, const Census& pods) {
  const Census replicas = census_of(hold);
  if (covers(replicas, pods)) return Match::Exactly;
  const auto replica_kinds = by_kind(replicas);
  const auto pod_kinds = by_kind(pods);
  if (covers(replica_kinds, pod_kinds)) return Match::ByKind;
  const auto shared = [&](const auto& entry) { return replica_kinds.contains(entry.first); };
  return std::ranges::any_of(pod_kinds, shared) ? Match::Partly : Match::Not;
}

// Lower is likelier. Among live holds with a replica for every pod, the smallest comes first: a
// lease that outgrows it moves on, whereas nothing would show that a larger one was too large.
using Likelihood = std::tuple<bool, bool, Match, std::int64_t>;

Likelihood likelihood(const Hold& hold, const Census& pods) {
  const Match how = match(hold, pods);
  return {how > Match::ByKind, !hold.live(), how, total_request(hold.order, {}).pods};
}

}  // namespace

Census census_of(const Inventory& inventory, const std::string& lease) {
  Census pods;
  for (const auto& [request, replicas] : inventory.pods().load_of(lease).by_request) {
    pods[request] = replicas;
  }
  return pods;
}

std::vector<HoldId> Claims::candidates_for(const Lease& lease, const Census& pods) const {
  if (is_certain(lease)) return {};
  std::set<std::tuple<Likelihood, bool, HoldId>> ranked;
  for (const HoldId id : book_.of_owner(lease.owner)) {
    const Hold& hold = book_.at(id);
    if (hold.made >= lease.created) break;
    if (!hold.lease.empty() || !hold.may_be_for(lease) || match(hold, pods) == Match::Not) continue;
    ranked.emplace(likelihood(hold, pods), hold.on_chain != OnChain::Won, id);
  }
  std::vector<HoldId> ids;
  ids.reserve(ranked.size());
  for (const auto& entry : ranked) ids.push_back(std::get<HoldId>(entry));
  return ids;
}

void Claims::claim(Hold& hold, const Lease& lease, const policy::Settings& settings) {
  Hold* const before = book_.claimed_by(lease.namespace_name);
  if (before != nullptr) book_.set_lease(*before, "");
  book_.set_lease(hold, lease.namespace_name);
  outcomes_.push_back({Outcome::Kind::Won, hold.id, lease.namespace_name});
  if (!hold.live()) revive_in_place_of_twin(hold, lease, settings);
  // First, so that the hold given back finds the room that these pods no longer need held.
  end_replicas(hold, census_of(inventory_, lease.namespace_name), "");
  if (before != nullptr) give_back(*before, settings);
}

void Claims::claim_by_number(const Lease& lease, const policy::Settings& settings) {
  Hold* const hold = book_.made_for(lease);
  Hold* const guess = book_.claimed_by(lease.namespace_name);
  if (hold == nullptr || hold == guess) return;
  // Two namespaces with one number must not take it from each other.
  const Lease* const holder = inventory_.leases().find(hold->lease);
  if (holder != nullptr && hold->is_for(*holder)) return;

  if (guess != nullptr) give_back(*guess, settings);
  const bool has_all_its_room = hold->live() && hold->lease.empty();
  if (!has_all_its_room && hold->on_chain != OnChain::Ended) book_.revive(*hold, settings);
  book_.set_lease(*hold, lease.namespace_name);
  outcomes_.push_back({Outcome::Kind::Won, hold->id, lease.namespace_name});
}

bool Claims::count_pods(const Lease& lease, const std::string& node,
                        const policy::Settings& settings) {
  const std::string& name = lease.namespace_name;
  const Census pods = census_of(inventory_, name);
  Hold* hold = book_.claimed_by(name);
  if (hold != nullptr && (hold->standing == Standing::Settled || hold->on_chain == OnChain::Ended))
    return true;

  if (hold == nullptr || !hold->live() || census_of(*hold) != pods) {
    if (const std::vector<HoldId> candidates = candidates_for(lease, pods); !candidates.empty()) {
      Hold& best = book_.at(candidates.front());
      if (hold == nullptr || likelihood(best, pods) < likelihood(*hold, pods)) {
        end_replicas(best, pods, node);
        claim(best, lease, settings);
        hold = &best;
      }
    }
  }
  if (hold == nullptr || !hold->live() || match(*hold, pods) > Match::ByKind) {
    take_from_another_lease(lease, pods, settings);
    hold = book_.claimed_by(name);
    if (hold == nullptr) return may_be_mixed_up(lease, pods);
  }

  end_replicas(*hold, pods, node);
  const PodTable::LeaseLoad& load = inventory_.pods().load_of(name);
  if (load.reservation() == hold->reservation && load.starting_pods == 0) {
    book_.set_standing(*hold, Standing::Settled);
  }
  return true;
}

void Claims::release(const std::string& lease, const policy::Settings& settings) {
  Hold* const hold = book_.claimed_by(lease);
  if (hold == nullptr || hold->standing == Standing::Settled) return;

  const Lease* const closing = inventory_.leases().find(lease);
  const bool certain =
      hold->on_chain == OnChain::Won || hold->on_chain == OnChain::Ended ||
      (closing != nullptr ? hold->is_for(*closing) : hold->number.known() && !hold->live());
  // If the hold could be another bid's, or a status may already have dropped a twin in its place,
  // only the next status can tell. Free storage comes from the same status, so it shows whether
  // there will be one.
  const auto& from_status = inventory_.view().sources.storage_bytes;
  const Census replicas = census_of(*hold);
  const auto is_alike = [&](const auto& entry) {
    const Hold& other = entry.second;
    return other.id != hold->id &&
           (other.reservation == hold->reservation ||
            (other.order.owner == hold->order.owner && match(other, replicas) != Match::Not));
  };
  if (!certain && (!hold->live() || (from_status.configured && !from_status.stale)) &&
      std::ranges::any_of(book_.all(), is_alike)) {
    give_back(*hold, settings);
  } else {
    book_.set_standing(*hold, Standing::Dropped);
  }
}

bool Claims::is_certain(const Lease& lease) const {
  const Hold* const hold = book_.claimed_by(lease.namespace_name);
  return hold != nullptr && hold->is_for(lease);
}

// Another lease has a hold that suits this one, and may belong with a hold that nobody has.
bool Claims::may_be_mixed_up(const Lease& lease, const Census& pods) const {
  bool suitable = false;
  bool unclaimed = false;
  for (const HoldId id : book_.of_owner(lease.owner)) {
    const Hold& hold = book_.at(id);
    if (hold.made >= lease.created) break;
    if (!hold.may_be_for(lease)) continue;
    suitable = suitable || match(hold, pods) != Match::Not;
    unclaimed = unclaimed || hold.lease.empty();
  }
  return suitable && unclaimed;
}

void Claims::give_back(Hold& hold, const policy::Settings& settings) {
  book_.set_lease(hold, "");
  if (hold.on_chain == OnChain::Ended) {
    book_.set_standing(hold, Standing::Dropped);
  } else if (hold.standing != Standing::Dropped) {
    book_.revive(hold, settings);
  }
}

// A status drops the oldest of the holds with equal totals, and it was a younger one that lost.
void Claims::revive_in_place_of_twin(Hold& hold, const Lease& lease,
                                     const policy::Settings& settings) {
  for (const HoldId id : book_.live()) {
    Hold& twin = book_.at(id);
    if (twin.made >= lease.created || twin.made > hold.twin_made) return;
    if (twin.reservation != hold.reservation || !twin.lease.empty()) continue;
    if (!book_.vouched_for(twin) && twin.on_chain != OnChain::Won) {
      outcomes_.push_back({Outcome::Kind::Lost, id});
      book_.set_standing(twin, Standing::Dropped);
      twin.twin_made = std::exchange(hold.twin_made, twin.reserved_since());
    }
    book_.revive(hold, settings);
    return;
  }
}

// Two leases of one owner may each have claimed the other's hold while they had few pods.
void Claims::take_from_another_lease(const Lease& lease, const Census& pods,
                                     const policy::Settings& settings) {
  if (is_certain(lease)) return;
  Hold* const own = book_.claimed_by(lease.namespace_name);
  for (const HoldId id : book_.of_owner(lease.owner)) {
    Hold& wanted = book_.at(id);
    if (wanted.made >= lease.created) return;
    const Lease* const other = inventory_.leases().find(wanted.lease);
    if (other == nullptr || wanted.standing == Standing::Settled || wanted.is_for(*other) ||
        !wanted.may_be_for(lease) || match(wanted, pods) > Match::ByKind ||
        (own != nullptr && likelihood(wanted, pods) >= likelihood(*own, pods))) {
      continue;
    }
    const Census other_pods = census_of(inventory_, other->namespace_name);
    std::vector<HoldId> spares = candidates_for(*other, other_pods);
    if (own != nullptr && own->made < other->created && own->may_be_for(*other))
      spares.push_back(own->id);
    for (const HoldId spare : spares) {
      if (match(book_.at(spare), other_pods) > Match::ByKind) continue;
      // Two leases must not take one live hold from each other for ever.
      if (own != nullptr && match(*own, pods) <= Match::ByKind && !book_.at(spare).live()) continue;
      if (own != nullptr) give_back(*own, settings);
      claim(book_.at(spare), *other, settings);
      claim(wanted, lease, settings);
      return;
    }
  }
}

void Claims::end_replicas(Hold& hold, const Census& pods, const std::string& node) {
  const std::optional<NodeId> id = inventory_.find_node(node);
  // What is held beyond the replicas that are still to come.
  std::map<ReplicaKind, std::int64_t> surplus = by_kind(pods);
  for (const auto& [kind, replicas] : by_kind(census_of(hold))) surplus[kind] -= replicas;
  for (const Spot& spot : hold.spots)
    surplus[kind_of(hold.requests[spot.service])] += spot.replicas;

  for (const bool only_on_node : {true, false}) {
    for (std::size_t index = hold.spots.size(); index-- > 0;) {
      const Spot& spot = hold.spots[index];
      std::int64_t& extra = surplus[kind_of(hold.requests[spot.service])];
      if (extra <= 0 || (only_on_node && spot.node != id)) continue;
      const std::int64_t ending = std::min(extra, spot.replicas);
      extra -= ending;
      book_.end_replicas(hold, index, ending);
    }
  }
}

}  // namespace bidgate::cluster
