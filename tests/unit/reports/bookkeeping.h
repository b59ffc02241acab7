#pragma once

#include "bidgate/journal/ledger_scribe.h"
#include "bidgate/reports/earnings.h"
#include "bidgate/text/timestamp.h"
#include "recording.h"

namespace bidgate::testing {

inline Time at(const std::string& date, Duration later = {}) {
  return text::parse_time(date + "T00:00:00Z") + later;
}

// A lease's namespace, with a pod for each replica. A service's pods go on the node that is named
// after its GPU model, or else on "cpu".
inline RunningLease running_as(const std::string& name, const Order& order, Time created,
                               std::uint64_t dseq = 0) {
  RunningLease running{{name, order.owner, created}};
  if (dseq != 0) running.lease.number = {dseq, 1, 1};
  for (const Service& service : order.services) {
    for (std::int64_t replica = 0; replica < service.count; ++replica) {
      running.pods.push_back({name, std::to_string(running.pods.size()),
                              service.gpus > 0 ? service.cards.front().model : "cpu",
                              replica_request(service, {}), 0, true});
    }
  }
  return running;
}

// One run of a daemon: a Cluster, a Ledger and their scribe, on a clock that the test moves.
class Bookkeeping {
 public:
  Bookkeeping(const std::string& journal_path, std::string_view rules, Time start)
      : now(start),
        cluster(config_of(rules).settings, {}),
        ledger(journal_path, cluster.settings(), now) {}

  void apply(const cluster::Event& event) {
    scribe_.applying(event, now);
    scribe_.applied(event, cluster.apply(event, now), now);
    for (const cluster::Outcome& outcome : cluster.take_outcomes()) scribe_.outcome(outcome);
  }

  void list(std::vector<Node> nodes, const std::vector<RunningLease>& leases = {}) {
    const auto names = std::make_shared<cluster::LeaseTable>();
    const auto pods = std::make_shared<cluster::PodTable>();
    for (const RunningLease& running : leases) {
      names->put(running.lease);
      for (const Pod& pod : running.pods) pods->put(pod);
    }
    apply(cluster::NodesListed{std::move(nodes)});
    apply(cluster::LeasesListed{names});
    apply(cluster::PodsListed{pods});
    using cluster::Kind;
    for (const Kind kind : {Kind::Nodes, Kind::Namespaces, Kind::Pods})
      apply(cluster::Fresh{kind, Time::max()});
    tick();
  }

  void configure(std::string_view rules) {
    cluster.configure(config_of(rules).settings, {});
    ledger.configure(cluster.settings());
  }

  // A moment ago, since a lease comes after its bid.
  bool bid(const Order& order) {
    const cluster::Bid made = cluster.bid(order, now - 1us);
    scribe_.decided(made);
    return made.decision.bid;
  }

  void start(const RunningLease& running) {
    apply(cluster::LeaseSeen{running.lease});
    for (const Pod& pod : running.pods) apply(cluster::PodSeen{pod});
  }

  void end(RunningLease running) {
    running.lease.closing = true;
    apply(cluster::LeaseSeen{running.lease});
    for (const Pod& pod : running.pods) apply(cluster::PodGone{pod.namespace_name, pod.name});
    apply(cluster::LeaseGone{running.lease.namespace_name});
  }

  void tick() { scribe_.tick(cluster.view(now), now); }

  void pass(Duration time) {
    for (const Time until = now + time; now < until; tick()) now = std::min(until, now + 10min);
  }

  void write() {
    ledger.write();
    while (scribe_.tell_more()) ledger.write();
    ledger.write();
  }

  reports::EarningsQuestion question() const {
    reports::EarningsQuestion asked{
        .now = now, .blocks_per_month = cluster.settings()->pricing.blocks_per_month};
    reports::set_months(asked, {}, {});
    return asked;
  }

  api::Earnings report() {
    write();
    return reports::report_earnings(ledger, question());
  }

  Time now;
  cluster::Cluster cluster;
  journal::Ledger ledger;

 private:
  journal::LedgerScribe scribe_{cluster, ledger};
};

}  // namespace bidgate::testing
