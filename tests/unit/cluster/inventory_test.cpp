#include <map>
#include <random>

#include "driver.h"
#include "support/catch.h"

namespace bidgate::testing {
namespace {

using namespace cluster;
using std::chrono::seconds;

template <typename Value>
std::vector<Value> values_of(const std::map<std::string, Value>& by_name) {
  std::vector<Value> values;
  values.reserve(by_name.size());
  for (const auto& [name, value] : by_name) values.push_back(value);
  return values;
}

// The objects that exist, and a random change to them.
class World {
 public:
  explicit World(std::uint64_t seed) : random_(seed) {}

  Event change() {
    const std::string node = "node" + std::to_string(below(6));
    const std::string lease = "lease" + std::to_string(below(8));
    const std::string name = std::to_string(below(3));
    switch (below(10)) {
      case 0:
        nodes.erase(node);
        return NodeGone{node};
      case 1:
      case 2:
        nodes[node] = gpu_node(node, 8 + below(24), below(5));
        if (below(5) == 0) nodes[node].exclusion = Exclusion::Cordoned;
        return NodeSeen{nodes[node]};
      case 3:
      case 4:
        pods.erase(lease + name);
        return PodGone{lease, name};
      default:
        Pod& pod = pods[lease + name] =
            pod_of(gpu_service(below(3), 1 + below(6)), lease, name, below(5) == 0 ? "" : node);
        pod.lease = below(4) > 0;
        pod.starting = below(2) == 0;
        pod.unreadable = below(30) == 0;
        return PodSeen{pod};
    }
  }

  std::int64_t below(std::int64_t bound) { return static_cast<std::int64_t>(random_() % bound); }

  std::map<std::string, Node> nodes;
  std::map<std::string, Pod> pods;

 private:
  std::mt19937_64 random_;
};

void require_fresh_count(Driver& live, const World& world) {
  Driver fresh(values_of(world.nodes), *live.cluster.settings());
  fresh.list_pods(values_of(world.pods));
  REQUIRE(live.cluster.nodes().size() == world.nodes.size());
  REQUIRE(live.cluster.view(live.now).demand == fresh.cluster.view(fresh.now).demand);
  for (const auto& [name, node] : world.nodes) {
    Resources used;
    Resources leased;
    bool eligible = node.exclusion == Exclusion::None;
    for (const auto& [key, pod] : world.pods) {
      if (pod.node != name) continue;
      used += pod.request;
      if (pod.lease) leased += pod.request;
      eligible = eligible && !pod.unreadable;
    }
    const policy::NodeView& counted = live.node(name);
    REQUIRE(counted.allocatable == node.allocatable);
    REQUIRE(counted.used == used);
    REQUIRE(counted.leased == leased);
    REQUIRE(counted.eligible() == eligible);
    REQUIRE(counted.pending == fresh.node(name).pending);
  }
}

}  // namespace

TEST_CASE(
    "After any sequence of events, with repeats and relists, the inventory equals a fresh count") {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    World world(seed);
    Driver live({}, cautious_settings());
    for (int step = 0; step < 200; ++step) {
      const Event event = world.change();
      if (world.below(20) == 0) {
        live.apply(NodesListed{values_of(world.nodes)});
        live.list_pods(values_of(world.pods));
      } else {
        live.apply(event);
      }
      if (world.below(4) == 0) REQUIRE_FALSE(live.apply(event));
      if (world.below(8) == 0) require_fresh_count(live, world);
    }
    for (const auto& [key, pod] : world.pods) live.apply(PodGone{pod.namespace_name, pod.name});
    const PodTable& table = live.cluster.pods();
    CHECK(table.size() + table.by_node().size() + table.by_lease().size() +
              table.by_reservation().size() ==
          0);
  }
}

TEST_CASE("No bid is made before every kind is listed, or once any is stale") {
  Cluster cluster(std::make_shared<const policy::Settings>(), {.max_staleness = seconds(60)});
  const Time start{seconds(1000)};
  const auto answer = [&](Time now) {
    return verdict(cluster.bid(order_of({cpu_service(1)}), now).decision);
  };
  for (const Kind kind : kKinds) cluster.apply(Fresh{kind, start}, start);
  cluster.apply(NodesListed{{cpu_node("c", 8)}}, start);
  cluster.apply(LeasesListed{std::make_shared<LeaseTable>()}, start);
  CHECK(answer(start) == "inventory_stale");
  cluster.apply(PodsListed{std::make_shared<PodTable>()}, start);
  CHECK(answer(start + seconds(60)) == "bid");

  const Time later = start + seconds(61);
  cluster.apply(Fresh{Kind::Nodes, later}, later);
  cluster.apply(Fresh{Kind::Pods, later}, later);
  CHECK(answer(later) == "inventory_stale");
  cluster.apply(Fresh{Kind::Namespaces, later}, later);
  CHECK(answer(later) == "bid");
}

TEST_CASE("An unbound lease pod is demand, unless it fits nowhere") {
  Driver driver({cpu_node("c", 10)});
  driver.apply(PodSeen{pod_of(cpu_service(11), "lease", "huge", "")});
  CHECK(driver.bid(cpu_service(10), "") == "bid");
  for (const char* name : {"a", "b", "c"})
    driver.apply(PodSeen{pod_of(cpu_service(4), "lease", name, "")});
  CHECK(driver.node("c").pending.cpu_millis == 8000);
  CHECK(driver.bid(cpu_service(3), "") == "no_capacity");
  driver.apply(NodeSeen{cpu_node("d", 11)});
  CHECK(driver.node("d").pending.cpu_millis == 11'000);
}

}  // namespace bidgate::testing
