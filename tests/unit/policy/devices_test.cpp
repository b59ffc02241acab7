// Two vendors on a node, time-sliced cards, architectures and interconnect groups.

#include <random>
#include <set>

#include "answers.h"
#include "support/catch.h"
#include "support/devices.h"

namespace bidgate::testing {
namespace {

using Catch::Matchers::EndsWith;

// Tries each node for each replica, with the tests of the provider and the scheduler.
struct DeviceOracle {
  bool fits(std::size_t next = 0) {
    if (next == replicas.size()) return true;
    for (std::size_t at = 0; at < nodes.size(); ++at) {
      const Machine before = nodes[at];
      const bool placed = nodes[at].start(replicas[next]) && fits(next + 1);
      nodes[at] = before;
      if (placed) return true;
    }
    return false;
  }

  struct Machine {
    bool start(const Service& replica) {
      const std::string& group = replica.interconnect_group;
      const std::size_t vendor = replica.cards.front().vendor == "amd" ? 1 : 0;
      free.at(vendor) -= replica.gpus;
      if (!group.empty()) rdma -= replica.gpus;
      return (group.empty() || groups.insert(group).second) && rdma >= 0 &&
             (replica.architecture.empty() || replica.architecture == architecture) &&
             replica.gpus <= cards.at(vendor) && free.at(vendor) >= 0;
    }

    std::string architecture;
    std::array<std::int64_t, 2> cards{}, free{};  // NVIDIA's, then AMD's.
    std::int64_t rdma = 0;
    std::set<std::string> groups;
  };

  std::vector<Machine> nodes;
  std::vector<Service> replicas;
};

}  // namespace

TEST_CASE("Each vendor's cards on a node are a resource of their own") {
  const bool amd_busy = GENERATE(false, true);
  ClusterView view = one_node(two_vendor_node("g"));
  CHECK(answer({l40s(1), mi210s(1)}, view) == "bid");
  CHECK(answer({mi210s(1, 2)}, view) == "no_capacity");

  view.nodes[0].used.gpus = 1;
  view.nodes[0].devices.used.amd_gpus = amd_busy ? 1 : 0;
  CHECK(answer({amd_busy ? l40s(1) : mi210s(1)}, view) == "bid");
  CHECK(answer({gpu_service(1, 1, 1, {})}, view) == "bid");
  CHECK_THAT(message(amd_busy ? mi210s(1) : l40s(1), view),
             EndsWith(": 1 has too few free GPUs (at most 0 GPUs free)"));
}

TEST_CASE("A vendor whose device plugin is down has no GPUs, and takes none from the other") {
  Node node = two_vendor_node("g");
  node.allocatable.gpus = 1;
  node.amd_gpus = 0;
  CHECK(answer({l40s(1)}, one_node(node)) == "bid");
  CHECK(answer({mi210s(1)}, one_node(node)) == "no_capacity");
}

TEST_CASE("A replica has no more GPUs than there are cards, however they are sliced") {
  Node node = gpu_node("g", 32, 1, card("t4"));
  node.allocatable.gpus = 4;
  const ClusterView view = one_node(node);
  CHECK(answer({gpu_service(1, 1, 4, card("t4"))}, view) == "bid");
  CHECK(answer({gpu_service(1, 1, 5, card("t4"))}, view) == "no_capacity");
  CHECK_THAT(message(gpu_service(2, 1, 1, card("t4")), view),
             EndsWith(": 1 has too few cards (time slices of one count once)"));
}

TEST_CASE("The slices of one model are not sold as another's") {
  Node node = gpu_node("g", 32, 8);
  node.hardware.cards = {{card("a100"), 1}, {card("t4"), 1}};
  Node with_amd = node;
  with_amd.hardware.cards.push_back({{"amd", "mi210"}, 1});
  with_amd.allocatable.gpus = 9;
  with_amd.amd_gpus = 1;
  for (const Node& sliced : {node, with_amd}) {
    CHECK(answer({gpu_service(1, 1, 4)}, one_node(sliced)) == "bid");
    CHECK(answer({gpu_service(1, 1, 5)}, one_node(sliced)) == "no_capacity");
    CHECK_THAT(message(gpu_service(1, 1), one_node(sliced, amounts(0, 0, 4))),
               EndsWith("may give a pod another of its GPU models"));
  }
}

TEST_CASE("On a node with two models, the reason is true of the one asked for") {
  Node node = gpu_node("g", 32, 8);
  node.hardware.cards = {{card("a100"), 2}, {card("t4"), 6}};
  CHECK_THAT(message(gpu_service(3, 1), one_node(node)), EndsWith("(at most 2 GPUs free)"));
  CHECK_THAT(message(gpu_service(1, 1), one_node(node, amounts(0, 0, 2))),
             EndsWith(": 1 may give a pod another of its GPU models"));
  CHECK_THAT(message(gpu_service(1, 1), one_node(node, amounts(0, 0, 8))),
             EndsWith("(at most 0 GPUs free)"));
  CHECK_THAT(message(gpu_service(1, 1, 1, card("h100")), one_node(node)),
             EndsWith(": 1 has no such GPU"));
}

TEST_CASE("A named architecture narrows the nodes, and nothing else does") {
  Node node = cpu_node("n", 8);
  Service service = cpu_service(1);
  node.hardware.architecture = GENERATE("", "amd64", "arm64");
  CHECK(answer({service}, one_node(node)) == "bid");
  service.architecture = "arm64";
  if (node.hardware.architecture == "amd64") {
    CHECK(message(service, one_node(node)) ==
          "0 of 1 node fit a replica of 1 CPU (arm64) and 1Gi of memory: 1 has another CPU "
          "architecture");
  } else {
    CHECK(answer({service}, one_node(node)) == "bid");
  }
}

TEST_CASE("An interconnect group takes distinct nodes, with an RDMA unit for each GPU") {
  const Service pair = in_group("pair0", gpu_service(2, 1, 2));
  CHECK(plan(pair, view_of({rdma_node("a", 2), rdma_node("b", 1), rdma_node("c", 8)})) ==
        "a x1;c x1;");
  CHECK_THAT(message(pair, one_node(rdma_node("a", 1))),
             EndsWith("with a GPU interconnect: 1 has too few free RDMA units"));

  const ClusterView one = one_node(rdma_node("a", 8));
  CHECK_THAT(message(pair, one), EndsWith("needs a node of its own"));
  const Service head = in_group("pair0", gpu_service(1, 1));
  CHECK(answer({head, in_group("pair0", gpu_service(2, 1))}, one) == "no_capacity");
  CHECK(answer({head, in_group("pair1", gpu_service(1, 1)), gpu_service(1, 1)}, one) == "bid");
}

TEST_CASE("With any mix of these, an order gets a bid just when its pods would all start") {
  std::mt19937 random(1);
  const auto below = [&](unsigned bound) { return static_cast<std::int32_t>(random() % bound); };
  int bids = 0;
  for (int round = 0; round < 2000; ++round) {
    ClusterView view;
    DeviceOracle oracle;
    for (int left = 1 + below(4); left > 0; --left) {
      const std::int32_t nvidia = below(5), amd = below(4), slices = 1 + below(2), rdma = below(6);
      const std::int32_t used_nvidia = below(nvidia + 1), used_amd = below(amd + 1);
      Node node = cpu_node(std::to_string(left), 64);
      if (amd > 0) node.hardware.cards.push_back({mi210s(1).cards.front(), amd});
      if (nvidia > 0) node.hardware.cards.push_back({card("l40"), nvidia});
      node.hardware.architecture = kArchitectures.at(below(2));
      node.allocatable.gpus = nvidia * slices + amd;
      node.amd_gpus = amd;
      node.extended[kInfiniBand] = rdma;
      add_node(view, node, amounts(0, 0, used_nvidia + used_amd)).devices.used.amd_gpus = used_amd;
      oracle.nodes.push_back({node.hardware.architecture,
                              {nvidia, amd},
                              {nvidia * slices - used_nvidia, amd - used_amd},
                              rdma});
    }
    std::vector<Service> services;
    for (int left = 1 + below(3); left > 0; --left) {
      Service service = (below(3) == 0 ? mi210s : l40s)(1 + below(2), 1 + below(2));
      if (below(5) == 0) service.architecture = kArchitectures.at(below(2));
      if (below(2) == 0) service.interconnect_group = below(3) == 0 ? "a" : "b";
      oracle.replicas.insert(oracle.replicas.end(), service.count, service);
      services.push_back(service);
    }
    CAPTURE(round);
    const policy::Decision decision = decide(order_of(services), view, {});
    REQUIRE(decision.bid == oracle.fits());
    for (const auto& [service, node, replicas] : decision.placement) {
      for (std::int64_t left = replicas; left > 0; --left) {
        REQUIRE(oracle.nodes[node].start(services[service]));
      }
    }
    bids += decision.bid ? 1 : 0;
  }
  CHECK((bids > 400 && bids < 1600));
}

}  // namespace bidgate::testing
