#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <thread>

#include "bidgate/config/config.h"
#include "bidgate/journal/recorder.h"
#include "bidgate/reports/replay.h"
#include "support/builders.h"
#include "support/catch.h"
#include "support/folder.h"

namespace bidgate::testing {

using namespace std::chrono_literals;

inline void wait_until(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + 120s;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) FAIL("the condition never came true");
    std::this_thread::sleep_for(2ms);
  }
}

inline config::Config config_of(std::string_view yaml) {
  return config::parse_config(yaml, "/");
}

inline constexpr std::string_view kReserve =
    "reserve: {per_idle_gpu: {cpu: 8, memory: 1Gi, adaptive: true}}\n";

inline cluster::PodsListed relist_of(const cluster::PodTable& pods) {
  const auto table = std::make_shared<cluster::PodTable>();
  pods.for_each([&](const Pod& pod) { table->put(pod); });
  return {table};
}

inline reports::Results replay(const journal::Journal& journal, Time since = Time::min()) {
  return what_happened(journal, reports::assume(journal, since, {}));
}

// A Cluster and its Recorder, joined as in the daemon, on a clock that the test moves.
class Recording {
 public:
  Recording(const std::string& path, std::string_view rules,
            journal::JournalLimits limits = {std::chrono::days(900), kGibibyte},
            Duration later = {})
      : limits_(limits),
        now(std::chrono::days(20'000) + later),
        cluster(config_of(rules).settings, {}),
        recorder(path, limits, cluster, config::decision_yaml(config_of(rules)), now) {}
  ~Recording() { recorder.tick(cluster.view(now), now, true); }

  void apply(const cluster::Event& event) {
    now += 1ms;
    recorder.prepare(event);
    recorder.applying(event, now);
    recorder.applied(event, cluster.apply(event, now), now);
    tell_outcomes();
  }

  void sync(std::vector<Node> nodes) {
    apply(cluster::NodesListed{std::move(nodes)});
    apply(cluster::LeasesListed{std::make_shared<cluster::LeaseTable>()});
    apply(cluster::PodsListed{std::make_shared<cluster::PodTable>()});
    refresh(Time::max());
  }

  void refresh(Time as_of) {
    using cluster::Kind;
    for (const Kind kind : {Kind::Nodes, Kind::Namespaces, Kind::Pods})
      apply(cluster::Fresh{kind, as_of});
  }

  void configure(std::string_view yaml) {
    const config::Config rules = config_of(yaml);
    cluster.configure(rules.settings, {rules.cluster.max_staleness, rules.holds.ttl});
    recorder.configured(config::decision_yaml(rules), limits_, now);
  }

  cluster::Bid bid(const Order& order) {
    now += 1ms;
    cluster::Bid bid = cluster.bid(order, now);
    recorder.decided(order, bid, cluster.view(now), now);
    tell_outcomes();
    return bid;
  }

  // Makes the order's namespace, and steers and binds its pods.
  void lease(const std::string& name, const Order& order, OrderNumber numbered = {}) {
    apply(cluster::LeaseSeen{{name, order.owner, now, false, numbered}});
    int number = 0;
    for (const Service& service : order.services) {
      for (std::int64_t replica = 0; replica < service.count; ++replica) {
        Pod pod{name, std::to_string(number++), "", replica_request(service, {}), 0, true};
        pod.preferred_node = cluster.steer(pod, false, now).node.value_or("");
        recorder.steered(pod, now);
        tell_outcomes();
        apply(cluster::PodSeen{pod});
        pod.node = pod.preferred_node;
        apply(cluster::PodSeen{pod});
      }
    }
  }

  void end_lease(const std::string& name, int pods = 1) {
    while (pods-- > 0) apply(cluster::PodGone{name, std::to_string(pods)});
    apply(cluster::LeaseGone{name});
  }

  void pass(Duration time) {
    now += time;
    apply(cluster::Tick{});
    recorder.tick(cluster.view(now), now);
  }

 private:
  void tell_outcomes() {
    for (const cluster::Outcome& outcome : cluster.take_outcomes()) recorder.outcome(outcome, now);
  }

  journal::JournalLimits limits_;

 public:
  Time now;
  cluster::Cluster cluster;
  journal::Recorder recorder;
};

}  // namespace bidgate::testing
