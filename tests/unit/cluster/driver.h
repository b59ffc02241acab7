#pragma once

#include "bidgate/cluster/cluster.h"
#include "support/builders.h"

namespace bidgate::testing {

inline constexpr std::array kKinds{cluster::Kind::Nodes, cluster::Kind::Namespaces,
                                   cluster::Kind::Pods};

inline Pod pod_of(const Service& service, std::string lease, std::string name, std::string node) {
  return {
      std::move(lease), std::move(name), std::move(node), replica_request(service, {}), 0, true};
}

// A synced Cluster, with a clock that moves a millisecond at each call.
struct Driver {
  explicit Driver(const std::vector<Node>& nodes, const policy::Settings& settings = {})
      : cluster(std::make_shared<const policy::Settings>(settings), {}) {
    apply(cluster::NodesListed{nodes});
    list_leases({});
    list_pods({});
    for (const cluster::Kind kind : kKinds) apply(cluster::Fresh{kind, Time::max()});
  }

  Time tick() { return now += std::chrono::milliseconds(1); }
  bool apply(const cluster::Event& event) { return cluster.apply(event, tick()); }

  void list_pods(const std::vector<Pod>& pods) {
    auto table = std::make_shared<cluster::PodTable>();
    for (const Pod& pod : pods) table->put(pod);
    apply(cluster::PodsListed{table});
  }

  void list_leases(const std::vector<Lease>& leases) {
    auto table = std::make_shared<cluster::LeaseTable>();
    for (const Lease& lease : leases) table->put(lease);
    apply(cluster::LeasesListed{table});
  }

  std::string bid(const Service& service, const std::string& owner = "owner") {
    return verdict(cluster.bid(order_of({service}, owner), tick()).decision);
  }

  // A lease of one replica, with no bid before it.
  void start_lease(const std::string& name, const std::string& owner, const Service& service,
                   const std::string& on) {
    apply(cluster::LeaseSeen{{name, owner}});
    apply(cluster::PodSeen{pod_of(service, name, "web", on)});
  }

  void end_lease(const std::string& name) {
    apply(cluster::PodGone{name, "web"});
    apply(cluster::LeaseGone{name});
  }

  const policy::NodeView& node(const std::string& name) {
    const auto& nodes = cluster.view(now).nodes;
    return nodes.at(std::find_if(nodes.begin(), nodes.end(),
                                 [&](const policy::NodeView& node) { return node.name == name; }) -
                    nodes.begin());
  }

  Resources held() {
    Resources total;
    for (const policy::NodeView& each : cluster.view(now).nodes) total += each.held;
    return total;
  }

  cluster::Cluster cluster;
  Time now = Time{std::chrono::hours(1)};
};

}  // namespace bidgate::testing
