#include "world.h"

#include <fmt/core.h>

#include <algorithm>

#include "bidgate/policy/gpu_pool.h"
#include "bidgate/policy/placement.h"

namespace bidgate::reports {
namespace {

using namespace cluster;

Timing timing_of(const config::Config& rules) {
  return {rules.cluster.max_staleness, rules.holds.ttl};
}

policy::Placement by_id(const std::vector<journal::Placed>& parts,
                        const policy::ClusterView& view) {
  policy::Placement placement;
  for (const journal::Placed& part : parts) {
    const auto node = std::ranges::find(view.nodes, part.node, &policy::NodeView::name);
    if (node == view.nodes.end()) continue;
    placement.push_back(
        {part.service, static_cast<policy::NodeId>(node - view.nodes.begin()), part.replicas});
  }
  return placement;
}

}  // namespace

void World::advance(Time time, const std::function<void(const PaidLease&)>& ending) {
  while (!assumed_.empty() && assumed_.begin()->first <= time) {
    const auto ended = assumed_.extract(assumed_.begin());
    if (ending) ending(ended.mapped().paid);
    now_ = std::max(now_, ended.key());
    for (const Pod& pod : ended.mapped().pods) give(PodGone{pod.namespace_name, pod.name});
    give(LeaseGone{ended.mapped().lease.namespace_name});
  }
  now_ = std::max(now_, time);
}

void World::start(const config::Config& rules, Time time) {
  cluster_.emplace(rules.settings, timing_of(rules));
  hold_ttl_ = rules.holds.ttl;
  now_ = time;
}

void World::start_from(journal::Checkpoint& point, const config::Config& rules, Time time) {
  start(rules, time);
  if (point.nodes) give(NodesListed{std::move(*point.nodes)});
  if (point.leases) {
    const auto table = std::make_shared<LeaseTable>();
    for (const Lease& lease : *point.leases) table->put(lease);
    edit(*table);
    give(LeasesListed{table});
  }
  if (point.has_pods) {
    edit(*point.pods);
    give(PodsListed{point.pods});
  }
  if (point.fresh.nodes) give(Fresh{Kind::Nodes, *point.fresh.nodes});
  if (point.fresh.namespaces) give(Fresh{Kind::Namespaces, *point.fresh.namespaces});
  if (point.fresh.pods) give(Fresh{Kind::Pods, *point.fresh.pods});
  sources_ = point.sources;
  give(SourcesChanged{kept_sources()});
  cluster_->restore(point.memory);
}

void World::configure(const config::Config& rules) {
  cluster_->configure(rules.settings, timing_of(rules));
  hold_ttl_ = rules.holds.ttl;
}

void World::apply(Event& event) {
  if (auto* const pod = std::get_if<PodSeen>(&event)) {
    if (!edit(*pod)) return;
  } else if (const auto* const pod_gone = std::get_if<PodGone>(&event)) {
    nodes_.erase({pod_gone->namespace_name, pod_gone->name});
  } else if (const auto* const lease = std::get_if<LeaseSeen>(&event)) {
    if (dropped_.contains(lease->lease.namespace_name)) return;
  } else if (const auto* const lease_gone = std::get_if<LeaseGone>(&event)) {
    dropped_.erase(lease_gone->namespace_name);
    kept_.erase(lease_gone->namespace_name);
  } else if (const auto* const leases = std::get_if<LeasesListed>(&event)) {
    edit(*leases->table);
  } else if (const auto* const pods = std::get_if<PodsListed>(&event)) {
    edit(*pods->table);
  } else if (auto* const changed = std::get_if<SourcesChanged>(&event)) {
    sources_ = changed->sources;
    changed->sources = kept_sources();
  } else if (auto* const read = std::get_if<ChainRead>(&event)) {
    for (BidNews& news : read->bids) edit(news);
  }
  give(event);
}

void World::steer(const Pod& pod) {
  if (dropped_.contains(pod.namespace_name) || kept_.contains(pod.namespace_name)) return;
  cluster_->steer(pod, false, now_);
}

void World::keep_sources_of(const config::Config& config) {
  sources_of_ = config;
  give(SourcesChanged{kept_sources()});
}

policy::Decision World::bid(const Order& order, const std::vector<journal::Placed>& recorded) {
  cluster_->take_outcomes();
  std::optional<policy::Decision> decision;
  if (!recorded.empty()) decision = cluster_->decide_quickly(order, now_);
  if (!decision) decision = cluster_->decide(order, now_, by_id(recorded, view()));
  Bid bid = cluster_->hold(order, std::move(*decision), now_);
  last_bid_ = {bid.hold, now_};
  return std::move(bid.decision);
}

void World::stand_in_for(const journal::Answered& recorded, Time time) {
  // The Cluster has forgotten those holds.
  stand_ins_.erase(stand_ins_.begin(), stand_ins_.lower_bound({time - 2 * hold_ttl_, 0}));
  if (recorded.hold == 0) return;
  last_bid_.loses = recorded.lease && dropped_.contains(recorded.lease->namespace_name);
  stand_ins_[{time, recorded.hold}] = last_bid_;
}

policy::Decision World::quote(const Order& order) {
  give(Tick{});
  const policy::Settings& settings = *cluster_->settings();
  return policy::decide(order, cluster_->counted_view(now_), settings,
                        {policy::Purpose::Bid, cluster_->owner_has(order.owner)});
}

std::vector<journal::Placed> World::nodes_for(const Order& order, const journal::Answered& bid) {
  if (!bid.placement.empty()) return bid.placement;
  // Observe mode bids against the rules, and then has no plan.
  const auto placement = policy::place_won(order, view(), *cluster_->settings());
  return placement ? journal::by_name(*placement, view()) : std::vector<journal::Placed>{};
}

void World::add_lease(const Order& order, const std::vector<journal::Placed>& placement,
                      const PaidLease& paid) {
  last_bid_ = {};  // No news can change its outcome.
  // A lease claims only a hold that is older. No real namespace has a space in its name.
  now_ += Duration(1);
  Assumed assumed{paid, {fmt::format("assumed {}", ++assumed_count_), order.owner, now_}};
  give(LeaseSeen{assumed.lease});
  for (const journal::Placed& part : placement) {
    const Service& service = order.services[part.service];
    Pod pod{.namespace_name = assumed.lease.namespace_name,
            .node = part.node,
            .request = replica_request(service, cluster_->settings()->overcommit),
            .lease = true};
    pod.ram_volume_bytes = pod.request.memory_bytes - service.memory_bytes;
    const Devices devices = policy::replica_devices(service);
    pod.amd_gpus = devices.amd_gpus;
    if (devices.rdma_units > 0) pod.extended[std::string(kRdmaPrefix)] = devices.rdma_units;
    for (std::int64_t replica = 0; replica < part.replicas; ++replica) {
      pod.name = std::to_string(assumed.pods.size());
      give(PodSeen{assumed.pods.emplace_back(pod)});
    }
  }
  assumed_.emplace(paid.to.value_or(Time::max()), std::move(assumed));
}

void World::give(const Event& event) {
  cluster_->apply(event, now_);
  cluster_->take_outcomes();
}

void World::edit(BidNews& news) const {
  const auto found = stand_ins_.find({news.made, news.hold});
  if (found == stand_ins_.end()) return;
  const StandIn& stand_in = found->second;
  news.hold = stand_in.hold;
  news.made = stand_in.made;
  if (stand_in.loses && news.state == OnChain::Won) news.state = OnChain::Ended;
}

// Says whether the Cluster is to see it.
bool World::edit(PodSeen& seen) {
  Pod& pod = seen.pod;
  if (dropped_.contains(pod.namespace_name)) return false;
  const auto kept = kept_.find(pod.namespace_name);
  if (kept == kept_.end()) return true;
  // Its hold stands for it until it is bound.
  if (pod.node.empty()) return false;

  const auto [node, is_new] = nodes_.try_emplace({pod.namespace_name, pod.name}, pod.node);
  if (is_new && (kept->second || !has_room(pod))) {
    Pod unbound = pod;
    unbound.node.clear();
    node->second = cluster_->steer(unbound, false, now_).node.value_or(pod.node);
  }
  pod.node = node->second;
  pod.preferred_node.clear();
  return true;
}

void World::edit(LeaseTable& leases) const {
  for (const std::string& name : dropped_) leases.erase(name);
  for (const auto& [end, assumed] : assumed_) leases.put(assumed.lease);
}

void World::edit(PodTable& pods) const {
  std::vector<Pod> unwanted;
  if (!dropped_.empty()) {
    pods.for_each([&](const Pod& pod) {
      if (dropped_.contains(pod.namespace_name)) unwanted.push_back(pod);
    });
  }
  for (const Pod& pod : unwanted) pods.erase(pod.namespace_name, pod.name);
  for (const auto& [key, node] : nodes_) {
    if (std::optional<Pod> pod = pods.find(key.first, key.second)) {
      pod->node = node;
      pods.put(*pod);
    }
  }
  for (const auto& [end, assumed] : assumed_) {
    for (const Pod& pod : assumed.pods) pods.put(pod);
  }
}

bool World::has_room(const Pod& pod) {
  const std::vector<policy::NodeView>& nodes = view().nodes;
  const auto node = std::ranges::find(nodes, pod.node, &policy::NodeView::name);
  return node != nodes.end() && pod.request.fits_in(node->free());
}

policy::Sources World::kept_sources() const {
  policy::Sources sources = sources_;
  if (!sources_of_) return sources;
  if (sources_of_->owner_lists.allow_url.empty()) sources.allow_list = {};
  if (sources_of_->owner_lists.deny_url.empty()) sources.deny_list = {};
  if (sources_of_->akt.feeds.empty()) sources.akt_usd = {};
  return sources;
}

}  // namespace bidgate::reports
