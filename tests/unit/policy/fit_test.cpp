#include "answers.h"
#include "support/catch.h"

namespace bidgate::testing {

TEST_CASE("An order goes only on the card that it names") {
  const ClusterView view = view_of({gpu_node("small", 32, 1, card("a100", "40Gi", "pcie")),
                                    gpu_node("large", 96, 8, card("a100", "80Gi", "sxm"))});
  CHECK(plan(gpu_service(1, 8), view) == "small x1;");
  CHECK(plan(gpu_service(1, 8, 1, card("a100", "80Gi")), view) == "large x1;");
  CHECK(plan(gpu_service(1, 8, 1, card("", "", "sxm")), view) == "large x1;");
  CHECK(answer({gpu_service(1, 8, 1, card("a100", "40Gi", "sxm"))}, view) == "no_capacity");
  CHECK(answer({gpu_service(1, 8, 1, {"amd"})}, view) == "no_capacity");
}

TEST_CASE("On a node with several models, only cards that are sure to be free count") {
  Node node = gpu_node("g", 96, 4);
  node.hardware.cards = {{card("a100"), 2}, {card("t4"), 2}};
  CHECK(answer({gpu_service(2, 1)}, one_node(node)) == "bid");
  CHECK(answer({gpu_service(3, 1)}, one_node(node)) == "no_capacity");
  CHECK(answer({gpu_service(2, 1), gpu_service(1, 2)}, one_node(node)) == "no_capacity");
  CHECK(answer({gpu_service(4, 1, 1, card(""))}, one_node(node)) == "bid");
}

TEST_CASE("Free GPUs of 3, 3 and 2 take 3 x 2, and neither 1 x 8 nor 4 x 2") {
  const ClusterView view =
      view_of({gpu_node("a", 96, 3), gpu_node("b", 96, 3), gpu_node("c", 96, 2)});
  CHECK(message(gpu_service(8, 1), view) ==
        "0 of 3 nodes fit a replica of 8 GPUs (a100), 1 CPU and 1Gi of memory: "
        "3 have too few free GPUs (at most 3 GPUs free)");
  CHECK(answer({gpu_service(2, 1, 4)}, view) == "no_capacity");
  CHECK_THAT(message(gpu_service(2, 1, 4), view), ContainsSubstring("only 3 of 4 replicas"));
  CHECK(answer({gpu_service(2, 1, 3)}, view) == "bid");
}

TEST_CASE("An order that largest-first cannot place is found by the search") {
  const ClusterView view = view_of({cpu_node("a", 10), cpu_node("b", 10)});
  CHECK(answer({cpu_service(5), cpu_service(4, 2), cpu_service(3), cpu_service(2, 2)}, view) ==
        "bid");
  CHECK(answer({cpu_service(6), cpu_service(7), cpu_service(5)}, view) == "no_capacity");
}

TEST_CASE("An order too large to search, and larger than the cluster, has no capacity") {
  ClusterView view;
  for (int node = 0; node < 501; ++node) add_node(view, cpu_node(std::to_string(node), 2));
  std::vector<Service> services;
  for (std::int64_t size = 1000; size < 2000; ++size) services.push_back({.cpu_millis = size});
  CHECK(answer(services, view) == "no_capacity");
}

TEST_CASE("A search that reaches its bound says so") {
  // Every replica is even and every node is odd, so the last millicores never fit.
  ClusterView view;
  std::vector<Service> services;
  std::int64_t total = 0;
  for (std::int64_t size = 1000; size < 1080; size += 2) {
    services.push_back({.cpu_millis = size});
    total += size;
  }
  for (const char* name : {"a", "b", "c", "d"}) {
    add_node(view, cpu_node(name, 0)).allocatable.cpu_millis = total / 4 + (*name < 'c' ? 1 : -1);
  }
  CHECK(answer(services, view) == "search_limit");
}

TEST_CASE("Millions of replicas are placed by the node") {
  ClusterView view = view_of({cpu_node("a", 2000), cpu_node("b", 1000)});
  for (policy::NodeView& node : view.nodes) node.allocatable.pods = 1'000'000;
  CHECK(plan({.cpu_millis = 1, .count = 1'920'000}, view) == "b x1000000;a x920000;");
  CHECK(answer({{.cpu_millis = 1, .count = 2'000'001}}, view) == "no_capacity");
}

TEST_CASE("A replica needs an eligible node, a pod slot and its storage class") {
  Node node = cpu_node("c", 8);
  node.hardware.storage_classes = {"beta3"};
  CHECK(answer({with_volume(cpu_service(1), "beta3", 1)}, one_node(node)) == "bid");
  CHECK_THAT(message(with_volume(cpu_service(1), "beta2", 1), one_node(node)),
             ContainsSubstring("1 lacks the storage class"));
  CHECK_THAT(message(cpu_service(1), one_node(node, {.pods = 110})),
             ContainsSubstring("no pod slot"));
  node.exclusion = Exclusion::Tainted;
  CHECK_THAT(message(cpu_service(1), one_node(node)), ContainsSubstring("1 is closed to leases"));
}

TEST_CASE("Requests above allocatable leave nothing free") {
  const ClusterView view = one_node(cpu_node("c", 8), amounts(12));
  CHECK(view.nodes[0].free().cpu_millis == 0);
  CHECK(answer({{.cpu_millis = 1}}, view) == "no_capacity");
}

TEST_CASE("A ram volume needs memory, at its undivided size") {
  const Service service = with_volume(cpu_service(1), "ram", 64);
  CHECK(answer({service}, one_node(cpu_node("c", 8, 65))) == "bid");
  CHECK(answer({service}, one_node(cpu_node("c", 8, 64))) == "no_capacity");
  CHECK(answer({service}, one_node(cpu_node("c", 8, 128)), {.overcommit = {1, 1, 2}}) ==
        "no_capacity");
}

TEST_CASE("A decline names the storage that is lacking") {
  const ClusterView view = one_node(cpu_node("c", 8));
  CHECK(message(with_volume(cpu_service(1), "beta33", 1), view) ==
        "0 of 1 node fit a replica of 1 CPU and 1Gi of memory, with a beta33 volume: "
        "1 lacks the storage class");
  CHECK_THAT(message(with_volume(cpu_service(1), "ephemeral", 20'480), view),
             ContainsSubstring("with 20Ti of ephemeral storage: 1 lacks"));
}

TEST_CASE("A check tests storage and IPs, which a bid leaves to the provider") {
  Node node = cpu_node("c", 8);
  node.hardware.storage_classes = {"beta3"};
  ClusterView view = one_node(node);
  view.sources.storage_bytes = {true, false, {{{"beta3", 400 * kGibibyte}}}};
  view.sources.ips = {true, false, 1};
  const auto check = [&](const Service& service) {
    return verdict(decide(order_of({service}), view, {}, {policy::Purpose::Check}));
  };
  const Service large = with_volume(cpu_service(1), "beta3", 600);
  const Service with_ip{.cpu_millis = 1, .ips = 1};

  CHECK(answer({large}, view) == "bid");
  CHECK(check(large) == "no_capacity");
  CHECK(check(with_volume(cpu_service(1), "beta3", 400)) == "bid");
  CHECK(check(with_ip) == "bid");
  view.held.ips = 1;
  CHECK(check(with_ip) == "no_capacity");

  view.sources.storage_bytes.stale = view.sources.ips.stale = true;
  CHECK(check(large) == "source_stale");
  CHECK(check(with_ip) == "source_stale");
  CHECK(check(cpu_service(1)) == "bid");
}

}  // namespace bidgate::testing
