#include "driver.h"
#include "support/catch.h"

namespace bidgate::testing {
namespace {

using namespace cluster;
using std::chrono::minutes;

Resources totals(const Service& service) {
  return reservation_totals(order_of({service}));
}

void status(Driver& driver, std::vector<Resources> pending, std::vector<Resources> active = {},
            std::vector<Resources> deciding = {}) {
  driver.apply(
      StatusFetched{{std::move(pending), std::move(active)}, driver.tick(), std::move(deciding)});
}

std::int64_t count_of(Driver& driver, Outcome::Kind kind) {
  const std::vector<Outcome> outcomes = driver.cluster.take_outcomes();
  return std::count_if(outcomes.begin(), outcomes.end(),
                       [&](const Outcome& outcome) { return outcome.kind == kind; });
}

std::string steer(Driver& driver, const Service& service, const std::string& lease,
                  bool dry_run = false) {
  return driver.cluster.steer(pod_of(service, lease, "", ""), dry_run, driver.tick())
      .node.value_or("");
}

}  // namespace

TEST_CASE("A bid holds its room until the time to live, unless it has no owner") {
  Driver driver({cpu_node("c", 10)});
  CHECK(driver.bid(cpu_service(6), "") == "bid");
  CHECK(driver.bid(cpu_service(6)) == "bid");
  CHECK(driver.bid(cpu_service(6)) == "no_capacity");
  CHECK(driver.cluster.blocked_only_by_holds(order_of({cpu_service(6)}), driver.now));
  CHECK_FALSE(driver.cluster.blocked_only_by_holds(order_of({cpu_service(11)}), driver.now));
  CHECK_FALSE(driver.cluster.blocked_only_by_holds(order_of({cpu_service(4)}), driver.now));
  driver.now += minutes(10);
  CHECK(driver.bid(cpu_service(6)) == "bid");
  CHECK(count_of(driver, Outcome::Kind::Expired) == 1);
}

TEST_CASE("A pod ends its hold wherever it lands, and whichever event comes first") {
  Driver driver({cpu_node("a", 10), cpu_node("b", 20)});
  driver.bid(cpu_service(4, 2));
  std::vector<Event> events{LeaseSeen{{"lease", "owner"}},
                            PodSeen{pod_of(cpu_service(4), "lease", "0", "b")}};
  if (GENERATE(false, true)) std::swap(events[0], events[1]);
  for (const Event& event : events) driver.apply(event);
  CHECK(driver.node("a").held.cpu_millis == 4000);
  CHECK(driver.node("b").used.cpu_millis == 4000);
  CHECK(count_of(driver, Outcome::Kind::Won) == 1);

  SECTION("a pod that is replaced ends nothing more") {
    driver.apply(PodGone{"lease", "0"});
    driver.apply(PodSeen{pod_of(cpu_service(4), "lease", "again", "b")});
    CHECK(driver.held().pods == 1);
  }
  SECTION("a relist brings the other") {
    driver.list_pods(
        {pod_of(cpu_service(4), "lease", "0", "b"), pod_of(cpu_service(4), "lease", "1", "b")});
    CHECK(driver.held().pods == 0);
  }
  SECTION("the lease is closed") {
    driver.apply(LeaseGone{"lease"});
    CHECK(driver.held().pods == 0);
  }
}

TEST_CASE("A pod of an older lease, another owner or another size ends no hold") {
  Driver driver({cpu_node("c", 100)});
  driver.apply(LeaseSeen{{"old", "owner"}});
  driver.bid(cpu_service(4));
  driver.apply(LeaseSeen{{"other", "stranger"}});
  driver.apply(LeaseSeen{{"larger", "owner"}});
  driver.list_leases({{"old", "owner", driver.now}, {"other", "stranger"}, {"larger", "owner"}});
  driver.apply(PodSeen{pod_of(cpu_service(4), "old", "0", "c")});
  driver.apply(PodSeen{pod_of(cpu_service(4), "other", "0", "c")});
  driver.apply(PodSeen{pod_of(cpu_service(5), "larger", "0", "c")});
  CHECK(driver.held().pods == 1);
  CHECK(count_of(driver, Outcome::Kind::ForeignLease) == 3);
}

TEST_CASE("One lease ends one of two like holds, even while it surges") {
  Driver driver({cpu_node("c", 100)});
  driver.bid(cpu_service(4));
  driver.bid(cpu_service(4));
  driver.apply(LeaseSeen{{"lease", "owner"}});
  for (const char* name : {"0", "1"})
    driver.apply(PodSeen{pod_of(cpu_service(4), "lease", name, "c")});
  CHECK(driver.held().pods == 1);
}

TEST_CASE("A lease that outgrows the hold it claimed moves to its own") {
  Driver driver({cpu_node("c", 100)});
  driver.bid(cpu_service(4, 5));
  driver.bid(cpu_service(4, 2));
  driver.apply(LeaseSeen{{"lease", "owner"}});
  for (const char* name : {"0", "1", "2"}) {
    Pod pod = pod_of(cpu_service(4), "lease", name, "c");
    pod.starting = true;
    driver.apply(PodSeen{pod});
  }
  CHECK(driver.held().pods == 4);
  status(driver, {totals(cpu_service(4, 5))});
  CHECK(driver.held().pods == 2);
}

TEST_CASE("A status ends the surplus holds of equal totals") {
  Driver driver({cpu_node("c", 100)});
  const Service service = cpu_service(4);
  const Resources same = totals(service);
  driver.bid(service, "first");
  driver.bid(service, "second");

  SECTION("oldest first") {
    status(driver, {same, totals(cpu_service(5))});
    CHECK(driver.cluster.owner_has("first").pods == 0);
    CHECK(driver.cluster.owner_has("second").pods == 1);
  }
  SECTION("and a lease that was taken for lost is still ours") {
    status(driver, {same});
    driver.apply(LeaseSeen{{"lease", "first"}});
    driver.apply(PodSeen{pod_of(service, "lease", "0", "c")});
    CHECK(count_of(driver, Outcome::Kind::ForeignLease) == 0);
  }
  SECTION("less the orders being decided") {
    status(driver, {same}, {}, {same});
    CHECK(driver.held().pods == 0);
  }
  SECTION("less a lease that is starting, but not one that is active, ready or closing") {
    const auto [starting, active, closing, held] = GENERATE(table<bool, int, bool, int>(
        {{true, 0, false, 1}, {true, 1, false, 2}, {false, 0, false, 2}, {true, 0, true, 2}}));
    Pod pod = pod_of(service, "lease", "0", "c");
    pod.starting = starting;
    driver.apply(LeaseSeen{{"lease", "third", {}, closing}});
    driver.apply(PodSeen{pod});
    std::vector<Resources> all_active(active, same);
    all_active.push_back(totals(cpu_service(5)));
    status(driver, {same, same}, all_active);
    CHECK(driver.held().pods == held);
  }
  SECTION("less a ready lease, while a provider that has restarted has none active") {
    driver.apply(LeaseSeen{{"lease", "third"}});
    driver.apply(PodSeen{pod_of(service, "lease", "0", "c")});
    status(driver, {same, same});
    CHECK(driver.held().pods == 1);
  }
  SECTION("but not ready leases that are too many to be listed") {
    for (const char* lease : {"a", "b", "c"}) {
      driver.apply(LeaseSeen{{lease, "third"}});
      driver.apply(PodSeen{pod_of(service, lease, "0", "c")});
    }
    status(driver, {same, same});
    CHECK(driver.held().pods == 2);
  }
  SECTION("although an active lease's pods request other storage than it reserved") {
    Pod pod = pod_of(service, "lease", "0", "c");
    pod.request.ephemeral_storage_bytes += kGibibyte;
    driver.apply(LeaseSeen{{"lease", "third"}});
    driver.apply(PodSeen{pod});
    status(driver, {}, {same, same});
    CHECK(driver.held().pods == 1);
    status(driver, {}, {same});
    CHECK(driver.held().pods == 0);
  }
  SECTION("but not one whose lease is active before its pods are seen") {
    status(driver, {}, {same});
    CHECK(driver.held().pods == 1);
  }
  SECTION("but none made after it was requested") {
    const Time requested = driver.tick();
    driver.bid(service, "third");
    driver.apply(StatusFetched{{}, requested});
    CHECK(driver.held().pods == 1);
  }
  SECTION("but none for a minute after an outage") {
    driver.apply(StatusFailed{});
    driver.now += std::chrono::seconds(5);
    driver.apply(StatusFailed{});
    status(driver, {});
    driver.now += std::chrono::seconds(59);
    status(driver, {});
    CHECK(driver.held().pods == 2);
    driver.now += std::chrono::seconds(1);
    status(driver, {});
    CHECK(driver.held().pods == 0);
  }
  SECTION("or after one failed fetch, if every lease has gone back to pending") {
    status(driver, {same, same}, {totals(cpu_service(5))});
    driver.apply(StatusFailed{});
    status(driver, {totals(cpu_service(5))});
    driver.now += std::chrono::seconds(30);
    status(driver, {totals(cpu_service(5))});
    CHECK(driver.held().pods == 2);
  }
  SECTION("but at the second poll after a fetch that merely failed") {
    driver.apply(StatusFailed{});
    for (const int held : {2, 0}) {
      driver.now += std::chrono::seconds(5);
      status(driver, {});
      CHECK(driver.held().pods == held);
    }
  }
  SECTION("and although outages come more often than a minute") {
    for (int poll = 0; poll < 16; ++poll) {
      driver.now += std::chrono::seconds(5);
      poll % 8 < 2 ? void(driver.apply(StatusFailed{})) : status(driver, {});
    }
    CHECK(driver.held().pods == 0);
  }
  SECTION("less a ready lease that earlier statuses showed to be stuck in pending") {
    const std::vector<Resources> other{totals(cpu_service(5))};
    driver.apply(LeaseSeen{{"lease", "third"}});
    driver.apply(PodSeen{pod_of(service, "lease", "0", "c")});
    status(driver, {same, same, same}, other);
    // Once could be an order on its way to the hook.
    status(driver, {same, same}, other);
    CHECK(driver.held().pods == 2);
    for (int poll = 0; poll < 2; ++poll) {
      driver.now += std::chrono::seconds(5);
      status(driver, {same, same, same}, other);
    }
    CHECK(driver.held().pods == 2);
    status(driver, {same, same}, other);
    CHECK(driver.held().pods == 1);
    status(driver, {same}, {same});
    CHECK(driver.held().pods == 1);
  }
  SECTION("less a lease of ours that has been pending since its bid") {
    driver.apply(LeaseSeen{{"lease", "first"}});
    driver.apply(PodSeen{pod_of(service, "lease", "0", "c")});
    status(driver, {same}, {totals(cpu_service(5))});
    CHECK(driver.held().pods == 0);
  }
  SECTION("except those made since, which any like entry keeps") {
    driver.apply(StatusFailed{});
    status(driver, {});
    driver.bid(service, "third");
    status(driver, {same});
    CHECK(driver.held().pods == 3);
    status(driver, {});
    CHECK(driver.held().pods == 2);
    CHECK(driver.cluster.owner_has("third").pods == 0);
  }
}

TEST_CASE("A late lease ends another owner's like hold only if a status chose between them") {
  Driver driver({cpu_node("c", 100)});
  const Service service = cpu_service(4);
  driver.bid(service, "late");
  std::int64_t other_keeps = 1;
  SECTION("its hold had expired") {
    driver.now += minutes(11);
    driver.bid(service, "other");
  }
  SECTION("it had lost before the other bid") {
    status(driver, {});
    driver.bid(service, "other");
  }
  SECTION("a status chose") {
    driver.bid(service, "other");
    status(driver, {totals(service)});
    other_keeps = 0;
  }
  SECTION("two statuses chose in turn") {
    driver.bid(service, "between");
    status(driver, {totals(service)});
    driver.bid(service, "other");
    status(driver, {totals(service)});
    other_keeps = 0;
  }
  driver.apply(LeaseSeen{{"lease", "late"}});
  driver.apply(PodSeen{pod_of(service, "lease", "0", "c")});
  CHECK(driver.cluster.owner_has("other").pods == other_keeps);
}

TEST_CASE("A provider that has restarted lists its leases before overcommit") {
  Driver driver({cpu_node("c", 100)}, {.overcommit = {3, 2, 1}});
  const Service requested{3333, 8 * kGibibyte};
  const Service written{10'000, 16 * kGibibyte};
  Pod pod = pod_of(requested, "old", "0", "c");
  pod.starting = GENERATE(false, true);
  driver.apply(LeaseSeen{{"old", "tenant"}});
  driver.apply(PodSeen{pod});
  const auto status_with = [&](std::vector<Resources> pending) {
    std::vector<Resources> active{totals(cpu_service(50))};
    (pod.starting ? pending : active).push_back(totals(written));
    status(driver, pending, active);
  };

  const Service bid = GENERATE(false, true) ? requested : written;
  driver.bid(bid);
  status_with({totals(bid)});
  CHECK(driver.held().pods == 1);
  status_with({});
  CHECK(driver.held().pods == 0);
}

TEST_CASE("A hold moves when its node is taken, cordoned or deleted") {
  Driver driver({cpu_node("a", 10), cpu_node("b", 12)});
  driver.bid(cpu_service(8));
  const std::vector<Event> events{PodSeen{pod_of(cpu_service(4), "other", "0", "a")},
                                  NodeSeen{{"a", Exclusion::Cordoned}}, NodeGone{"a"}};
  driver.apply(events.at(GENERATE(0, 1, 2)));
  CHECK(driver.bid(cpu_service(8)) == "no_capacity");
  CHECK(driver.node("b").held.cpu_millis == 8000);
}

TEST_CASE("An owner's limit counts its leases and its open bids") {
  Driver driver({cpu_node("c", 100)}, {.limits = {.per_owner = {{Resource::Cpu, {10'000}}}}});
  driver.apply(LeaseSeen{{"old", "owner"}});
  driver.apply(PodSeen{pod_of(cpu_service(4), "old", "0", "c")});
  CHECK(driver.bid(cpu_service(4)) == "bid");
  CHECK(driver.bid(cpu_service(4)) == "owner_limit");
  CHECK(driver.cluster.blocked_only_by_holds(order_of({cpu_service(4)}, "owner"), driver.now));
  CHECK(driver.bid(cpu_service(4), "another") == "bid");
}

TEST_CASE("Holds are bounded in number and in memory") {
  Node node = cpu_node("c", 1000);
  node.allocatable.pods = 1'000'000;
  Driver driver({node});
  SECTION("number") {
    for (int bid = 0; bid < 10'005; ++bid) driver.bid({.cpu_millis = 1});
    CHECK(driver.cluster.open_holds() == 10'000);
    CHECK(count_of(driver, Outcome::Kind::Evicted) == 5);
  }
  SECTION("memory") {
    const Service service{.cpu_millis = 1, .volumes = {kMaxVolumes, {"ephemeral", 1}}};
    const Order order = order_of({kMaxServices, service}, "owner");
    for (int bid = 0; bid < 13; ++bid) driver.cluster.bid(order, driver.tick());
    CHECK(count_of(driver, Outcome::Kind::Evicted) > 0);
  }
}

TEST_CASE("Holds survive a reload and a restart, and end if their pods came meanwhile") {
  Driver before({cpu_node("c", 100)});
  before.bid(cpu_service(4));
  before.bid(cpu_service(8));
  before.cluster.configure(
      std::make_shared<const policy::Settings>(policy::Settings{.overcommit = {2, 2, 2}}), {});
  CHECK(before.held().cpu_millis == 12'000);

  Driver after({});
  after.cluster = Cluster(before.cluster.settings(), {});
  after.now = before.now + minutes(2);
  after.cluster.restore(before.cluster.saved_state());
  CHECK(after.cluster.saved_state() == before.cluster.saved_state());
  after.apply(NodesListed{{cpu_node("c", 100)}});
  after.list_pods({pod_of(cpu_service(4), "lease", "0", "c")});
  after.list_leases({{"lease", "owner", before.now + minutes(1)}});
  CHECK(after.node("c").held.cpu_millis == 8000);
}

TEST_CASE("A burst of replicas is steered along the plan, before any is seen") {
  Driver driver({cpu_node("a", 10), cpu_node("b", 12), gpu_node("g", 96, 8)}, with_gpu_reserve(8));
  if (GENERATE(false, true)) driver.bid(cpu_service(5, 4));
  driver.apply(LeaseSeen{{"lease", "owner"}});
  CHECK(steer(driver, cpu_service(5), "lease", true) == "a");
  std::string nodes;
  for (int replica = 0; replica < 4; ++replica) nodes += steer(driver, cpu_service(5), "lease");
  CHECK(nodes == "aabb");
}

TEST_CASE("A hold is planned again at its first pod, on the card that was priced") {
  Driver driver({gpu_node("first", 96, 8, card("a100", "40Gi"))});
  driver.bid(gpu_service(1, 8));
  driver.apply(NodeSeen{gpu_node("dearer", 96, 1, card("a100", "80Gi"))});
  driver.apply(NodeSeen{gpu_node("tighter", 96, 2, card("a100", "40Gi"))});
  driver.apply(LeaseSeen{{"lease", "owner"}});
  CHECK(steer(driver, gpu_service(1, 8), "lease") == "tighter");
  // That pod was never created, and its ReplicaSet tries again.
  CHECK(steer(driver, gpu_service(1, 8), "lease") == "tighter");
}

TEST_CASE("Reviews for pods that never come take no room from bids") {
  Driver driver({cpu_node("c", 10)});
  CHECK(steer(driver, cpu_service(10), "forged") == "c");
  CHECK(driver.bid(cpu_service(10)) == "bid");
}

TEST_CASE("Observe mode steers nothing, and knows the leases that it bid on against the rules") {
  policy::Settings settings = with_gpu_reserve(8);
  settings.mode = policy::Mode::Observe;
  Driver driver({gpu_node("g", 64, 8)}, settings);
  CHECK(driver.bid(cpu_service(16)) == "bid gpu_reserve");
  driver.apply(LeaseSeen{{"lease", "owner"}});
  CHECK(steer(driver, cpu_service(16), "lease").empty());
  driver.apply(PodSeen{pod_of(cpu_service(16), "lease", "0", "g")});
  CHECK(count_of(driver, Outcome::Kind::Won) == 1);
}

TEST_CASE("Every hold moves off a node that goes, whatever else waits for room") {
  Driver driver({cpu_node("a", 100), cpu_node("b", 101)});
  for (int bid = 0; bid < 50; ++bid) driver.bid(cpu_service(1));
  for (int bid = 0; bid < 40; ++bid) driver.bid({.cpu_millis = 1000, .memory_bytes = bid + 1});
  REQUIRE(driver.node("a").held.pods == 90);
  driver.apply(NodeGone{"a"});
  driver.apply(Tick{});
  CHECK(driver.node("b").held.pods == 90);

  // Only the oldest fits the node that comes.
  Driver mixed({cpu_node("a", 100)});
  mixed.bid(cpu_service(1));
  for (int bid = 0; bid < 40; ++bid) mixed.bid({.cpu_millis = 2000 + bid, .memory_bytes = 1});
  mixed.apply(NodeGone{"a"});
  mixed.apply(Tick{});
  mixed.apply(NodeSeen{cpu_node("small", 1)});
  mixed.apply(Tick{});
  CHECK(mixed.node("small").held.pods == 1);
}

TEST_CASE("largest_replica counts open bids") {
  policy::Settings settings;
  settings.reserve.update_headroom.largest_replica = true;
  Driver driver({cpu_node("c", 16)}, settings);
  CHECK(driver.bid(cpu_service(8)) == "bid");
  CHECK(driver.bid(cpu_service(8)) == "update_headroom");
  CHECK(driver.cluster.blocked_only_by_holds(order_of({cpu_service(8)}), driver.now));
  status(driver, {});
  CHECK(driver.bid(cpu_service(16)) == "bid");
}

TEST_CASE("largest_replica counts the bids that were open before a reload turned it on") {
  Driver driver({cpu_node("c", 10)});
  REQUIRE(driver.bid(cpu_service(4)) == "bid");
  policy::Settings settings;
  settings.reserve.update_headroom.largest_replica = true;
  driver.cluster.configure(std::make_shared<const policy::Settings>(settings), {});
  CHECK(driver.bid(cpu_service(3), "") == "update_headroom");
  CHECK(driver.bid(cpu_service(2), "") == "bid");
}

TEST_CASE("A confidential pod's card takes none of its node's ordinary ones") {
  Node node = gpu_node("g", 96, 8);
  node.allocatable.gpus = node.passthrough_gpus = 4;
  Driver driver({node});
  Pod pod = pod_of(gpu_service(2, 8), "lease", "0", "g");
  pod.passthrough_gpus = 2;
  driver.apply(PodSeen{pod});
  CHECK(driver.bid(gpu_service(5, 8)) == "no_capacity");
  CHECK(driver.bid(gpu_service(4, 8)) == "bid");
  CHECK(driver.cluster.nodes() == std::vector{node});
}

}  // namespace bidgate::testing
