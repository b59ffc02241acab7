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
  return std::all_of(pods.begin(), pods.end(), [&](const auto& entry) {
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
  return std::any_of(pod_kinds.begin(), pod_kinds.end(), shared) ? Match::Partly : Match::Not;
}

// The lease was taken for this bid's, and is another's. If this one was lost, a status will say so.
void reopen(Hold& hold, Inventory& inventory, HoldBook& book, const policy::Settings& settings) {
  book.set_lease(hold, "");
  hold.replanned = false;
  std::vector<std::int64_t> replicas;
  replicas.reserve(hold.order.services.size());
  for (const Service& service : hold.order.services) replicas.push_back(service.count);
  inventory.settle(settings);
  book.plan(hold, replicas, settings);
}

Hold* hold_for(const Lease& lease, const Census& pods, HoldBook& book) {
  Hold* const current = book.claimed_by(lease.namespace_name);
  const Match so_far = current == nullptr ? Match::Not : match(*current, pods);
  if (so_far == Match::Exactly) return current;
  const std::vector<HoldId> candidates = candidates_for(lease, pods, book);
  if (candidates.empty()) return current;
  Hold& best = book.at(candidates.front());
  return match(best, pods) < so_far ? &best : current;
}

void end_replicas(Hold& hold, const Census& pods, std::optional<NodeId> node, HoldBook& book) {
  // What is held beyond the replicas that are still to come.
  std::map<ReplicaKind, std::int64_t> surplus = by_kind(pods);
  for (const auto& [kind, replicas] : by_kind(census_of(hold))) surplus[kind] -= replicas;
  for (const Spot& spot : hold.spots)
    surplus[kind_of(hold.requests[spot.service])] += spot.replicas;

  for (const bool only_on_node : {true, false}) {
    for (std::size_t index = hold.spots.size(); index-- > 0;) {
      const Spot& spot = hold.spots[index];
      std::int64_t& extra = surplus[kind_of(hold.requests[spot.service])];
      if (extra <= 0 || (only_on_node && spot.node != node)) continue;
      const std::int64_t ending = std::min(extra, spot.replicas);
      extra -= ending;
      book.end_replicas(hold, index, ending);
    }
  }
}

}  // namespace

Census census_of(const Inventory& inventory, const std::string& lease) {
  Census pods;
  const auto load = inventory.pods().by_lease().find(lease);
  if (load == inventory.pods().by_lease().end()) return pods;
  for (const auto& [request, replicas] : load->second.by_request) {
    pods[request] = replicas.bound + replicas.unbound;
  }
  return pods;
}

std::vector<HoldId> candidates_for(const Lease& lease, const Census& pods, const HoldBook& book) {
  // The smallest comes first, since a lease that outgrows it moves on to a larger one, whereas
  // nothing would show that a larger one was too large.
  std::vector<std::tuple<Match, bool, std::int64_t, HoldId>> ranked;
  for (const HoldId id : book.of_owner(lease.owner)) {
    const Hold& hold = book.all().at(id);
    if (hold.made >= lease.created) break;
    const Match how = hold.lease.empty() ? match(hold, pods) : Match::Not;
    if (how == Match::Not) continue;
    ranked.emplace_back(how, !hold.open(), total_request(hold.order, {}).pods, id);
  }
  std::sort(ranked.begin(), ranked.end());
  std::vector<HoldId> ids;
  ids.reserve(ranked.size());
  for (const auto& entry : ranked) ids.push_back(std::get<3>(entry));
  return ids;
}

void claim(Hold& hold, const std::string& lease, HoldBook& book, std::vector<Outcome>& outcomes) {
  book.set_lease(hold, lease);
  outcomes.push_back({Outcome::Kind::Won, hold.id, lease});
}

bool count_pods_against_hold(const Lease& lease, const std::string& node, Inventory& inventory,
                             HoldBook& book, const policy::Settings& settings,
                             std::vector<Outcome>& outcomes) {
  const Census pods = census_of(inventory, lease.namespace_name);
  Hold* const before = book.claimed_by(lease.namespace_name);
  Hold* const hold = pods.empty() ? before : hold_for(lease, pods, book);
  if (hold == nullptr) return false;

  end_replicas(*hold, pods, inventory.find_node(node), book);
  if (hold != before) {
    if (before != nullptr) reopen(*before, inventory, book, settings);
    claim(*hold, lease.namespace_name, book, outcomes);
  }
  return true;
}

}  // namespace bidgate::cluster
