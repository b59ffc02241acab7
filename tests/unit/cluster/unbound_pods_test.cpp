// So many pods wait for a node that they are spread, and not placed one by one.

#include <map>
#include <random>

#include "driver.h"
#include "support/catch.h"

namespace bidgate::testing {
namespace {

using namespace cluster;

// Nodes of several kinds, and hundreds of lease pods, most of which wait.
class Crowd {
 public:
  Crowd(std::uint64_t seed, std::int64_t node_cpus) : random_(seed), node_cpus_(node_cpus) {
    for (int made = 0; made < 3 * kNodes; ++made) put_node();
    for (int made = 0; made < 3 * kPods; ++made) put_pod();
  }

  Event change() {
    switch (below(8)) {
      case 0: {
        const std::string name = node_name();
        nodes_.erase(name);
        return NodeGone{name};
      }
      case 1:
      case 2:
        return NodeSeen{put_node()};
      case 3: {
        const std::string lease = lease_name();
        pods_.erase(lease);
        return PodGone{lease, "web"};
      }
      default:
        return PodSeen{put_pod()};
    }
  }

  // In the order of their names, or the reverse, which gives them other ids.
  void list(Driver& driver, bool reversed) const {
    NodesListed listed;
    for (const auto& [name, node] : nodes_) listed.nodes.push_back(node);
    if (reversed) std::ranges::reverse(listed.nodes);
    driver.apply(listed);
    std::vector<Pod> pods;
    pods.reserve(pods_.size());
    for (const auto& [name, pod] : pods_) pods.push_back(pod);
    driver.list_pods(pods);
  }

  std::int64_t below(std::int64_t bound) { return static_cast<std::int64_t>(random_() % bound); }

 private:
  static constexpr int kNodes = 60;
  static constexpr int kPods = 400;

  std::string node_name() { return "node" + std::to_string(below(kNodes)); }
  std::string lease_name() { return "lease" + std::to_string(below(kPods)); }
  Card some_card() { return card(below(2) == 0 ? "a100" : "t4"); }

  const Node& put_node() {
    const std::string name = node_name();
    const std::int64_t cpus = node_cpus_ + below(node_cpus_);
    Node& node = nodes_[name] = cpu_node(name, cpus, 4 * cpus);
    if (below(3) == 0) node = gpu_node(name, cpus, 4, some_card());
    if (below(4) == 0) node.hardware.storage_classes = {"beta3"};
    if (below(10) == 0) node.exclusion = Exclusion::Cordoned;
    return node;
  }

  const Pod& put_pod() {
    const std::string lease = lease_name();
    Pod& pod = pods_[lease] = pod_of(cpu_service(1), lease, "web", "");
    pod.request.cpu_millis = 100 + below(8000);
    pod.request.memory_bytes = (1 + below(24)) * kGibibyte;
    pod.request.gpus = below(5) == 0 ? 1 + below(5) : 0;
    if (pod.request.gpus > 0) pod.needs.cards = {{some_card(), 0}};
    if (below(6) == 0) pod.needs.storage_classes = {"beta3"};
    if (below(8) == 0) pod.preferred_node = node_name();
    if (below(8) == 0) pod.node = node_name();
    return pod;
  }

  std::mt19937_64 random_;
  std::int64_t node_cpus_;
  std::map<std::string, Node> nodes_;
  std::map<std::string, Pod> pods_;
};

std::map<std::string, Resources> pending_by_node(Driver& driver) {
  std::map<std::string, Resources> pending;
  for (const policy::NodeView& node : driver.cluster.view(driver.now).nodes) {
    REQUIRE(node.pending.fits_in(node.eligible() ? node.free() : Resources{}));
    if (node.pending.pods > 0) pending[node.name] = node.pending;
  }
  return pending;
}

Driver with_waiting_pods(const std::vector<Node>& nodes, const Service& service, int count) {
  Driver driver(nodes);
  std::vector<Pod> pods;
  pods.reserve(count);
  for (int at = 0; at < count; ++at) {
    pods.push_back(pod_of(service, "lease" + std::to_string(at), "web", ""));
  }
  driver.list_pods(pods);
  return driver;
}

std::vector<Node> cpu_nodes(int count, std::int64_t cpus) {
  std::vector<Node> nodes;
  nodes.reserve(count);
  for (int at = 0; at < count; ++at) nodes.push_back(cpu_node("c" + std::to_string(at), cpus));
  return nodes;
}

}  // namespace

TEST_CASE("A crowd is expected where a cluster that is rebuilt from a checkpoint expects it") {
  const std::int64_t node_cpus = GENERATE(4, 12, 48);
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    CAPTURE(node_cpus, seed);
    Crowd crowd(seed, node_cpus);
    Driver live({}, shipped_settings());
    crowd.list(live, false);
    for (int step = 0; step < 40; ++step) {
      for (std::int64_t events = 1 + crowd.below(4); events > 0; --events) {
        const Event event = crowd.change();
        if (crowd.below(30) == 0) {
          crowd.list(live, false);
        } else {
          live.apply(event);
        }
      }
      live.bid(cpu_service(1));
      Driver rebuilt({}, shipped_settings());
      crowd.list(rebuilt, true);
      rebuilt.cluster.restore(live.cluster.saved_state());
      REQUIRE(pending_by_node(live) == pending_by_node(rebuilt));
    }
  }
}

TEST_CASE("No order gets the room of a crowd, whose pods take any room that comes free") {
  Driver driver = with_waiting_pods(cpu_nodes(100, 10), cpu_service(4), 201);
  CHECK(driver.bid(cpu_service(3), "") == "no_capacity");
  CHECK(driver.bid(cpu_service(2, 100), "") == "bid");

  driver.apply(NodeSeen{cpu_node("new", 7)});
  CHECK(driver.node("new").pending.pods == 1);
  CHECK(driver.bid(cpu_service(4), "") == "no_capacity");
  driver.apply(PodGone{"lease7", "web"});
  CHECK(driver.bid(cpu_service(4), "") == "bid");
}

TEST_CASE("A crowd without GPUs is expected on GPU nodes only once the others are full") {
  std::vector<Node> nodes = cpu_nodes(100, 8);
  nodes.push_back(gpu_node("g", 64, 8));
  const int beyond = GENERATE(0, 3);
  Driver driver = with_waiting_pods(nodes, cpu_service(4), 200 + beyond);
  CHECK(driver.node("g").pending.pods == beyond);
}

}  // namespace bidgate::testing
