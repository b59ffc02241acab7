// The production state against a simulated provider, scheduler and lagging watches.

#include <deque>
#include <map>
#include <random>

#include "driver.h"
#include "support/catch.h"

namespace bidgate::testing {
namespace {

using namespace cluster;

// One of the provider's reservations.
struct Deal {
  enum class Stage : std::uint8_t { Open, Starting, Active };

  Order order;
  Stage stage = Stage::Open;
  Time made;
  std::vector<Pod> pods;

  const Service& service() const { return order.services.front(); }
  Resources still_to_come() const {
    return replica_request(service(), {}) * (service().count - std::ssize(pods));
  }
};

// There are few sizes, so bids are often alike. With few owners too, leases can be taken for each
// other: too much may then be held until the time to live, but never too little.
class Simulation {
 public:
  Simulation(std::uint64_t seed, bool few_owners)
      : few_owners_(few_owners), random_(seed), driver_(nodes()) {
    driver_.apply(SourcesChanged{{.storage_bytes = {.configured = true}}});
  }

  void step() {
    driver_.now += std::chrono::milliseconds(below(400));
    const std::int64_t action = below(100);
    if (action < 20) {
      order();
    } else if (action < 55) {
      advance_a_deal();
    } else if (action < 65) {
      request_status();
    } else if (action < 73) {
      deliver_status();
    } else if (action < 75) {
      relist();
    } else {
      deliver(below(2) == 0 ? pod_events_ : lease_events_, 1 + below(3));
    }
  }

  // Once every event and one status are through, the replicas still to come are all held.
  void settle() {
    deliver(lease_events_, std::ssize(lease_events_));
    deliver(pod_events_, std::ssize(pod_events_));
    statuses_.clear();
    request_status();
    deliver_status();
    Resources to_come;
    for (const auto& [name, deal] : deals_) to_come += deal.still_to_come();
    REQUIRE(to_come.fits_in(driver_.held()));
    for (const Node& node : nodes()) REQUIRE(driver_.node(node.name).used == used_on(node.name));
  }

  // Once the leases run too, nothing but the open bids is held.
  void settle_leases() {
    for (auto& [name, deal] : deals_) {
      while (deal.stage == Deal::Stage::Starting) start(name, deal);
    }
    settle();
    if (few_owners_) return;
    Resources open_bids;
    for (const auto& [name, deal] : deals_) open_bids += deal.still_to_come();
    REQUIRE(driver_.held() == open_bids);
    exact_checks += open_bids.pods > 0 ? 1 : 0;
  }

  void finish() {
    while (!deals_.empty()) close(deals_.begin()->first);
    settle();
    REQUIRE(driver_.cluster.open_holds() == 0);
    driver_.now += std::chrono::minutes(20);
    driver_.apply(Tick{});
    REQUIRE(driver_.cluster.saved_state().holds.empty());
    for (const Outcome& outcome : driver_.cluster.take_outcomes()) {
      if (!few_owners_) REQUIRE(outcome.kind != Outcome::Kind::ForeignLease);
    }
  }

  int bids = 0;
  int declines = 0;
  int misplaced = 0;
  int exact_checks = 0;

 private:
  static std::vector<Node> nodes() {
    return {cpu_node("a", 8), cpu_node("b", 8), cpu_node("c", 12)};
  }

  std::int64_t below(std::int64_t bound) { return static_cast<std::int64_t>(random_() % bound); }

  Resources used_on(const std::string& node) const {
    Resources used;
    for (const auto& [name, deal] : deals_) {
      for (const Pod& pod : deal.pods) {
        if (pod.node == node) used += pod.request;
      }
    }
    return used;
  }

  void order() {
    const Order order = order_of({cpu_service(1 + below(2), 1 + below(3))},
                                 "owner" + std::to_string(few_owners_ ? below(3) : bids));
    if (!driver_.cluster.bid(order, driver_.tick()).decision.bid) {
      ++declines;
      return;
    }
    deals_["lease" + std::to_string(++bids)] = {order, Deal::Stage::Open, driver_.now};
    Resources promised;
    for (const auto& [name, deal] : deals_) promised += total_request(deal.order, {});
    Resources whole;
    for (const Node& node : nodes()) whole += node.allocatable;
    // Misplaced pods can leave a single CPU on each node, of no use to a replica of two.
    if (order.services[0].cpu_millis == kMillisPerCpu && some_replica_has_no_node()) {
      whole.cpu_millis += std::ssize(nodes()) * kMillisPerCpu;
    }
    REQUIRE(promised.fits_in(whole));
  }

  bool some_replica_has_no_node() {
    const auto& all = driver_.cluster.view(driver_.now).nodes;
    return std::any_of(all.begin(), all.end(), [](const policy::NodeView& node) {
      return !node.eligible() && node.held.pods > 0;
    });
  }

  void advance_a_deal() {
    if (deals_.empty()) return;
    auto& [name, deal] = *std::next(deals_.begin(), below(std::ssize(deals_)));
    if (deal.stage == Deal::Stage::Open && below(5) < 2) {
      deal.stage = Deal::Stage::Starting;
      lease_events_.emplace_back(LeaseSeen{{name, deal.order.owner}});
    } else if (deal.stage != Deal::Stage::Starting) {
      close(name);
    } else {
      start(name, deal);
    }
  }

  void start(const std::string& name, Deal& deal) {
    if (deal.still_to_come().pods > 0) {
      create_pod(name, deal);
    } else {
      deal.stage = Deal::Stage::Active;
      for (Pod& pod : deal.pods) {
        pod.starting = false;
        pod_events_.emplace_back(PodSeen{pod});
      }
    }
  }

  void create_pod(const std::string& lease, Deal& deal) {
    Pod pod = pod_of(deal.service(), lease, std::to_string(deal.pods.size()), "");
    pod.starting = true;
    pod.preferred_node = driver_.cluster.steer(pod, false, driver_.tick()).node.value_or("");
    const bool obeys = below(4) > 0;
    for (const Node& node : nodes()) {
      if (!(used_on(node.name) + pod.request).fits_in(node.allocatable)) continue;
      if (pod.node.empty() || (obeys && node.name == pod.preferred_node)) pod.node = node.name;
    }
    if (pod.node != pod.preferred_node) ++misplaced;
    deal.pods.push_back(pod);
    pod_events_.emplace_back(PodSeen{pod});
  }

  void close(const std::string& lease) {
    const Deal& deal = deals_.at(lease);
    for (const Pod& pod : deal.pods) pod_events_.emplace_back(PodGone{lease, pod.name});
    if (deal.stage != Deal::Stage::Open) {
      // Pods take their grace period to go, so the namespace is seen to close first.
      lease_events_.emplace_back(LeaseSeen{{lease, deal.order.owner, {}, true}});
      deliver(lease_events_, std::ssize(lease_events_));
      lease_events_.emplace_back(LeaseGone{lease});
    }
    deals_.erase(deals_.find(lease));
  }

  void request_status() {
    StatusFetched fetched{.requested = driver_.tick()};
    for (const auto& [name, deal] : deals_) {
      (deal.stage == Deal::Stage::Active ? fetched.status.active : fetched.status.pending)
          .push_back(reservation_totals(deal.order));
    }
    if (statuses_.empty()) statuses_.emplace_back(fetched);
  }

  void deliver_status() { deliver(statuses_, 1); }

  void deliver(std::deque<Event>& events, std::int64_t most) {
    for (; most > 0 && !events.empty(); --most, events.pop_front()) driver_.apply(events.front());
  }

  void relist() {
    std::vector<Pod> pods;
    std::vector<Lease> leases;
    for (const auto& [name, deal] : deals_) {
      pods.insert(pods.end(), deal.pods.begin(), deal.pods.end());
      if (deal.stage != Deal::Stage::Open) leases.push_back({name, deal.order.owner});
    }
    if (below(2) == 0) {
      pod_events_.clear();
      driver_.list_pods(pods);
    } else {
      lease_events_.clear();
      driver_.list_leases(leases);
    }
  }

  bool few_owners_;
  std::mt19937_64 random_;
  Driver driver_;
  std::map<std::string, Deal> deals_;
  std::deque<Event> pod_events_;
  std::deque<Event> lease_events_;
  std::deque<Event> statuses_;
};

}  // namespace

TEST_CASE("No room is promised twice, no hold leaks, and nothing counts twice") {
  int declines = 0;
  int misplaced = 0;
  int exact_checks = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    Simulation simulation(seed, seed % 2 == 0);
    for (int step = 1; step <= 600; ++step) {
      CAPTURE(step);
      simulation.step();
      if (step % 50 == 0) simulation.settle();
      if (step % 150 == 0) simulation.settle_leases();
    }
    simulation.finish();
    declines += simulation.declines;
    misplaced += simulation.misplaced;
    exact_checks += simulation.exact_checks;
  }
  CHECK(declines > 500);
  CHECK(misplaced > 100);
  CHECK(exact_checks > 100);
}

}  // namespace bidgate::testing
