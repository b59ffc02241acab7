#include <map>
#include <set>

#include "bidgate/cluster/cluster.h"
#include "contender.h"

namespace bidgate::bench {
namespace {

// The production state and policy, from the bid through the webhook to the running pod.
class Bidgate : public Contender {
 public:
  Bidgate(const Scenario& scenario, std::shared_ptr<const policy::Settings> settings)
      : scenario_(scenario), cluster_(std::move(settings), {}) {
    cluster::NodesListed listed;
    for (const Resources& allocatable : scenario.nodes) {
      listed.nodes.push_back({std::to_string(listed.nodes.size()), Exclusion::None, allocatable});
    }
    apply(listed);
    apply(cluster::LeasesListed{std::make_shared<cluster::LeaseTable>()});
    apply(cluster::PodsListed{std::make_shared<cluster::PodTable>()});
    for (const auto kind : {cluster::Kind::Nodes, cluster::Kind::Namespaces, cluster::Kind::Pods}) {
      apply(cluster::Fresh{kind, Time::max()});
    }
  }

  bool bids_on(std::size_t order) override {
    const bool bid = cluster_.bid(order_at(order), tick()).decision.bid;
    if (bid) open_bids_.insert(order);
    return bid;
  }

  void lose(std::size_t order) override {
    open_bids_.erase(order);
    cluster::StatusFetched fetched{.requested = tick()};
    for (const std::size_t open : open_bids_) {
      fetched.status.pending.push_back(reservation_totals(order_at(open)));
    }
    for (const auto& [lease, totals] : leases_) fetched.status.active.push_back(totals);
    apply(fetched);
  }

  bool start_lease(std::size_t order) override {
    open_bids_.erase(order);
    const std::string name = std::to_string(order);
    apply(cluster::LeaseSeen{{name, name}});
    Pod pod{name, name, "", scenario_.arrivals[order].request, 0, true};
    pod.node = pod.preferred_node = cluster_.steer(pod, false, tick()).node.value_or("");
    if (pod.node.empty()) return false;
    apply(cluster::PodSeen{pod});
    leases_[order] = reservation_totals(order_at(order));
    return true;
  }

  void end_lease(std::size_t order) override {
    const std::string name = std::to_string(order);
    leases_.erase(order);
    apply(cluster::PodGone{name, name});
    apply(cluster::LeaseGone{name});
  }

 private:
  Order order_at(std::size_t order) const {
    const Resources& request = scenario_.arrivals[order].request;
    const Service service{request.cpu_millis, request.memory_bytes, {}, request.gpus};
    return {.services = {service}, .max_price = Decimal{1'000'000}, .owner = std::to_string(order)};
  }

  Time tick() { return now_ += std::chrono::milliseconds(10); }
  void apply(const cluster::Event& event) { cluster_.apply(event, tick()); }

  const Scenario& scenario_;
  cluster::Cluster cluster_;
  std::set<std::size_t> open_bids_;
  std::map<std::size_t, Resources> leases_;
  Time now_;
};

}  // namespace

std::unique_ptr<Contender> with_bidgate(const Scenario& scenario,
                                        std::shared_ptr<const policy::Settings> settings) {
  return std::make_unique<Bidgate>(scenario, std::move(settings));
}

}  // namespace bidgate::bench
