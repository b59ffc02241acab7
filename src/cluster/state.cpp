// What each event does to the state.

#include "state.h"

#include <utility>

#include "holds/lost_bids.h"
#include "holds/outages.h"

namespace bidgate::cluster {

bool Cluster::State::on(const NodeSeen& event, Time now) {
  if (!touched(inventory.put_node(event.node))) return false;
  learner.count_gpus(now);
  return true;
}

bool Cluster::State::on(const NodeGone& event, Time now) {
  if (!touched(inventory.erase_node(event.name))) return false;
  learner.count_gpus(now);
  return true;
}

bool Cluster::State::on(const PodSeen& event, Time now) {
  const Pod& pod = event.pod;
  const std::optional<Pod> before =
      pod.lease ? inventory.pods().find(pod.namespace_name, pod.name) : std::nullopt;
  if (!touched(inventory.put_pod(pod))) return false;
  learner.count_gpus(now);
  if (pod.request.gpus > 0 || (before && before->request.gpus > 0)) {
    learner.note_lease(pod.namespace_name);
  }
  if (!pod.lease) return true;
  updates.pod_changed(before ? &*before : nullptr, &pod, now);

  if (!pod.node.empty() && !pod.preferred_node.empty() && (!before || before->node.empty())) {
    const bool on_plan = pod.node == pod.preferred_node;
    outcomes.push_back(
        {on_plan ? Outcome::Kind::OnPlan : Outcome::Kind::OffPlan, 0, pod.namespace_name});
  }
  if (!before) steering.arrived(pod);
  match_lease(pod.namespace_name, pod.preferred_node.empty() ? pod.node : pod.preferred_node);
  return true;
}

bool Cluster::State::on(const PodGone& event, Time now) {
  const std::optional<Pod> before = inventory.erase_pod(event.namespace_name, event.name);
  if (before) updates.pod_changed(&*before, nullptr, now);
  if (before) learner.count_gpus(now);
  return touched(before.has_value());
}

bool Cluster::State::on(const LeaseSeen& event, Time now) {
  // By our own clock, since it is compared with the times of holds.
  Lease lease = event.lease;
  const Lease* known = inventory.leases().find(lease.namespace_name);
  lease.created = known == nullptr ? now : known->created;
  if (known != nullptr && *known == lease) return false;
  if (known == nullptr) leases_awaiting_pods.insert(lease.namespace_name);
  inventory.put_lease(lease);
  if (known == nullptr) learner.note_lease(lease.namespace_name);
  if (touched(lease.closing)) updates.end_lease(lease.namespace_name);
  match_lease(lease.namespace_name, "");
  return true;
}

bool Cluster::State::on(const LeaseGone& event, Time /*now*/) {
  if (inventory.leases().find(event.namespace_name) == nullptr) return false;
  inventory.erase_lease(event.namespace_name);
  end_lease(event.namespace_name);
  return true;
}

bool Cluster::State::on(const NodesListed& event, Time now) {
  inventory.replace_nodes(event.nodes);
  learner.listed(Kind::Nodes, now);
  return touched(true);
}

bool Cluster::State::on(const LeasesListed& event, Time now) {
  const bool first = !inventory.listed(Kind::Namespaces);
  inventory.swap_leases(*event.table);
  const LeaseTable& old = *event.table;
  LeaseTable& leases = inventory.leases();
  for (const Lease& lease : leases.all()) {
    const std::string& name = lease.namespace_name;
    if (const Lease* known = old.find(name)) {
      leases.set_created(name, known->created);
    } else if (!first || lease.created > now) {
      leases.set_created(name, now);
      if (!first) leases_awaiting_pods.insert(name);
      learner.note_lease(name);
    }
  }
  for (const Lease& lease : old.all()) {
    if (leases.find(lease.namespace_name) == nullptr) end_lease(lease.namespace_name);
  }
  learner.listed(Kind::Namespaces, now);
  updates.leases_listed();
  match_all_leases();
  return touched(true);
}

bool Cluster::State::on(const PodsListed& event, Time now) {
  inventory.swap_pods(*event.table);
  learner.listed(Kind::Pods, now);
  updates.pods_listed(*event.table, now);
  match_all_leases();
  return touched(true);
}

bool Cluster::State::on(const Fresh& event, Time /*now*/) {
  return inventory.mark_fresh(event.kind, event.as_of);
}

bool Cluster::State::on(const StatusFetched& event, Time now) {
  const ProviderRecord before = provider;
  const std::optional<Time> since = note_answer(provider, event, now);
  if (!since) return true;
  const std::vector<LostBids> lost =
      lost_bids(event, *since, inventory, holds, settings->overcommit, provider.stuck);
  const std::size_t outcomes_before = outcomes.size();
  std::vector<std::string> leases;
  for (const HoldId id : holds.live()) {
    if (!holds.at(id).lease.empty()) leases.push_back(holds.at(id).lease);
  }
  if (!lost.empty()) holds.drop(lost);
  // These may have claimed the wrong one of their owner's holds.
  for (const std::string& name : leases) match_lease(name, "");
  return holds.note_pending(event.status) || !lost.empty() || outcomes.size() != outcomes_before ||
         provider != before;
}

bool Cluster::State::on(const StatusFailed& /*event*/, Time now) {
  return note_failure(provider, now);
}

bool Cluster::State::on(const SourcesChanged& event, Time /*now*/) {
  return std::exchange(inventory.sources(), event.sources) != event.sources;
}

bool Cluster::State::on(const ChainRead& event, Time now) {
  if (event.bids.empty() && event.current == holds.chain_current()) return false;
  const ChainOutcomes::Leases leases = chain.apply(event, *settings, timing.hold_ttl, now);
  leases_awaiting_pods.insert(leases.mistaken.begin(), leases.mistaken.end());
  for (const auto* names : {&leases.named, &leases.mistaken}) {
    for (const std::string& name : *names) find_hold(name, "");
  }
  return touched(true);
}

bool Cluster::State::on(const Tick& /*event*/, Time now) {
  settle(now);
  const bool moved = inventory.view().doubt.empty() && holds.repair(*settings);
  return provider_count.tick(settings->overcommit, now) || moved;
}

bool Cluster::State::touched(bool changed) {
  if (changed) holds.room_changed();
  return changed;
}

void Cluster::State::settle(Time now) {
  learner.forecast(settings->pricing, now);
  inventory.settle(*settings);
  inventory.update_doubt(now, timing.max_staleness);
  contract_gpus.update(settings->owners.contracts);
}

const policy::ClusterView& Cluster::State::view_for(const Order& order) {
  if (policy::may_hide_gpus(order, inventory.view(), *settings)) {
    provider_count.before_reading(settings->overcommit);
  }
  return inventory.view();
}

void Cluster::State::match_lease(const std::string& name, const std::string& node) {
  const auto settled = [&] {
    const Hold* const hold = holds.claimed_by(name);
    return hold != nullptr && hold->standing == Standing::Settled;
  };
  const bool was_settled = settled();
  find_hold(name, node);
  if (!was_settled && settled()) note_ready(holds.claimed_by(name)->reservation, provider.stuck);
}

void Cluster::State::find_hold(const std::string& name, const std::string& node) {
  const Lease* lease = inventory.leases().find(name);
  if (lease == nullptr) return;
  claims.claim_by_number(*lease, *settings);
  if (lease->closing) claims.release(name, *settings);
  if (lease->closing || !inventory.pods().by_lease().contains(name)) return;
  const bool ours = claims.count_pods(*lease, node, *settings);
  if (leases_awaiting_pods.erase(name) > 0 && !ours) {
    outcomes.push_back({Outcome::Kind::ForeignLease, 0, name});
  }
}

void Cluster::State::match_all_leases() {
  std::set<std::string> names = leases_awaiting_pods;
  std::set<std::string_view> owners;
  for (const auto& [id, hold] : holds.all()) {
    if (!owners.insert(hold.order.owner).second) continue;
    for (const Lease* lease : inventory.leases().of_owner(hold.order.owner)) {
      if (lease->created > hold.made || holds.made_for(*lease) != nullptr)
        names.insert(lease->namespace_name);
    }
  }
  for (const std::string& name : names) match_lease(name, "");
}

void Cluster::State::end_lease(const std::string& name) {
  leases_awaiting_pods.erase(name);
  const Hold* const hold = holds.claimed_by(name);
  outcomes.push_back({Outcome::Kind::LeaseEnded, hold == nullptr ? 0 : hold->id, name});
  claims.release(name, *settings);
  updates.end_lease(name);
  holds.room_changed();
}

}  // namespace bidgate::cluster
