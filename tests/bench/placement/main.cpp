// How the time of a bid, with its hold, grows with the order's replicas.

#include <fmt/core.h>

#include <ctime>
#include <random>

#include "bidgate/cluster/cluster.h"
#include "support/builders.h"

namespace bidgate::testing {
namespace {

constexpr int kNodes = 5000;
constexpr double kMostTimes = 10;

// Two nodes in five have GPUs, and each node is leased to its own degree.
cluster::Cluster mixed_cluster() {
  std::mt19937_64 random(1);
  const auto up_to = [&](std::int64_t most) { return static_cast<std::int64_t>(random() % most); };
  cluster::NodesListed nodes;
  auto pods = std::make_shared<cluster::PodTable>();
  for (int index = 0; index < kNodes; ++index) {
    const std::string name = fmt::format("node-{}", index);
    const bool has_gpus = index % 5 < 2;
    nodes.nodes.push_back(has_gpus ? gpu_node(name, 128, 8, card(index % 2 == 0 ? "a100" : "h100"))
                                   : cpu_node(name, 64));
    for (std::int64_t pod = up_to(has_gpus ? 9 : 30); pod > 0; --pod) {
      Resources request = has_gpus ? amounts(4 + up_to(12), 16 << up_to(3), 1)
                                   : Resources{100 * (1 + up_to(30)), kGibibyte};
      request.pods = 1;
      pods->put({fmt::format("{}-{}", name, pod), "web", name, request, 0, true});
    }
  }
  cluster::Cluster cluster(std::make_shared<const policy::Settings>(shipped_settings()), {});
  cluster.apply(nodes, {});
  cluster.apply(cluster::PodsListed{pods}, {});
  cluster.apply(cluster::LeasesListed{std::make_shared<cluster::LeaseTable>()}, {});
  for (const auto kind : {cluster::Kind::Nodes, cluster::Kind::Namespaces, cluster::Kind::Pods}) {
    cluster.apply(cluster::Fresh{kind, Time::max()}, {});
  }
  return cluster;
}

// CPU time, so that a busy machine changes little. Each bid's hold has expired by the next.
double microseconds_to_decide(cluster::Cluster& cluster, const char* name,
                              const std::vector<Service>& services) {
  const int runs = services.size() == 1 ? 300 : 3;
  static Time now;
  const Order order = order_of(services, "akash1owner");
  policy::Decision decision;
  const std::clock_t start = std::clock();
  for (int run = 0; run < runs; ++run) {
    decision = cluster.bid(order, now += std::chrono::hours(1)).decision;
  }
  const double each = static_cast<double>(std::clock() - start) * 1e6 / CLOCKS_PER_SEC / runs;
  fmt::print("  {:<38}{:>7.0f} us  {}, on {} nodes\n", name, each, verdict(decision),
             decision.placement.size());
  return each;
}

std::vector<Service> different_services(int count, std::int64_t gpus) {
  std::mt19937_64 random(2);
  std::vector<Service> services(count, gpus == 0 ? cpu_service(1) : gpu_service(gpus, 1));
  for (Service& service : services) {
    service.cpu_millis = 100 + static_cast<std::int64_t>(random() % 8000);
    service.memory_bytes = kGibibyte << random() % 5;
  }
  return services;
}

int run() {
  cluster::Cluster cluster = mixed_cluster();
  const auto small = [](std::int64_t count) {
    return Service{100, 128 * kMebibyte, {}, 0, {}, count};
  };
  fmt::print("Deciding on {} nodes:\n", kNodes);
  microseconds_to_decide(cluster, "1 replica of 1 GPU", {gpu_service(1, 8)});
  microseconds_to_decide(cluster, "1,000 replicas of 1 GPU", {gpu_service(1, 8, 1000)});
  microseconds_to_decide(cluster, "1 replica of 9 GPUs", {gpu_service(9, 8)});
  microseconds_to_decide(cluster, "1 replica of 100 CPU", {cpu_service(100)});
  microseconds_to_decide(cluster, "1,000,000 replicas of 0.1 CPU", {small(1'000'000)});
  microseconds_to_decide(cluster, "1,000 different services", different_services(1000, 0));
  microseconds_to_decide(cluster, "The same with 1 GPU each", different_services(1000, 1));
  const double one = microseconds_to_decide(cluster, "1 replica of 0.1 CPU", {small(1)});
  const double many =
      microseconds_to_decide(cluster, "100,000 replicas of 0.1 CPU", {small(100'000)});
  const bool met = many / one <= kMostTimes;
  fmt::print("100,000 replicas against 1: {:.1f} times, against a target of at most {}: {}\n",
             many / one, kMostTimes, met ? "met" : "MISSED");
  return met ? 0 : 1;
}

}  // namespace
}  // namespace bidgate::testing

int main() {
  return bidgate::testing::run();
}
