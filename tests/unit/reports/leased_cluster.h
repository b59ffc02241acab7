#pragma once

#include "bidgate/cluster/lease_table.h"
#include "bidgate/reports/leases.h"
#include "cluster/driver.h"

namespace bidgate::testing {

// A real Cluster with leases on it, as the reports on leases read it. A lease's name is its dseq.
struct LeasedCluster : Driver {
  explicit LeasedCluster(const std::vector<Node>& nodes,
                         const policy::Settings& rules = with_gpu_reserve(8))
      : Driver(nodes, rules), settings(rules) {}

  // A pod on each of the nodes. With no price, the lease's is an estimate.
  void run(std::uint64_t dseq, const Service& service, const std::vector<std::string>& on,
           std::optional<std::int64_t> usd = {}, const std::function<void(Pod&)>& adjust = {}) {
    const std::string name = "lease-" + std::to_string(dseq);
    const OrderId id{"akash1owner" + std::to_string(dseq), {dseq, 1, 1}};
    apply(cluster::LeaseSeen{{name, id.owner, now, false, id.number}});
    for (std::size_t index = 0; index < on.size(); ++index) {
      Pod pod = pod_of(service, name, "web-" + std::to_string(index), on[index]);
      if (adjust) adjust(pod);
      apply(cluster::PodSeen{pod});
    }
    if (usd) prices.push_back({id, name, now, Decimal{*usd}});
  }

  reports::LeaseSources sources() const {
    return {[this](const NodeTest& /*wanted*/) {
              return [this](const auto& visit) {
                for (const Lease& lease : cluster.leases().all()) visit(cluster.running(lease));
              };
            },
            [this](const auto& visit) { std::ranges::for_each(prices, visit); },
            [this](const OrderId& id) { return cluster.leases().of_owner(id.owner).empty(); }, now};
  }

  api::Leases leases(const reports::LeaseQuery& query = {}) {
    return reports::report_leases(sources(), query, cluster.view(now), settings);
  }
  api::Unstrand unstrand(bool steered = true) {
    return reports::report_unstrand(sources(), cluster.view(now), settings, steered);
  }

  policy::Settings settings;
  std::vector<LeasePrice> prices;
};

}  // namespace bidgate::testing
