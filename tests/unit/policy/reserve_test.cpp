#include "answers.h"
#include "support/catch.h"

namespace bidgate::testing {

TEST_CASE("8 idle GPUs with 70 CPU free keep 64 of them") {
  const ClusterView view = one_node(gpu_node("g", 96, 8), amounts(26));
  const Settings settings = with_gpu_reserve(8);
  CHECK(answer({cpu_service(16)}, view, settings) == "gpu_reserve");
  CHECK(message(cpu_service(16), view, settings) ==
        "16 CPU would leave 54 of the 64 CPU reserved for 8 idle a100 GPUs");
  CHECK(answer({cpu_service(6)}, view, settings) == "bid");
  CHECK(answer({gpu_service(1, 12)}, view, settings) == "bid");
}

TEST_CASE("Where miners already took the reserve, GPU orders still get what is left") {
  const ClusterView view = one_node(gpu_node("g", 96, 8), amounts(80));
  CHECK(answer({gpu_service(1, 8)}, view, with_gpu_reserve(8)) == "bid");
  CHECK(answer({{.cpu_millis = 1}}, view, with_gpu_reserve(8)) == "gpu_reserve");
}

TEST_CASE("A GPU order may strand as many GPUs as it leases, and no more") {
  const ClusterView view = one_node(gpu_node("g", 96, 8));
  Settings settings = with_gpu_reserve(8);
  CHECK(answer({gpu_service(1, 48)}, view, settings) == "bid");
  CHECK(answer({gpu_service(1, 49)}, view, settings) == "strands_gpus");
  CHECK(message(gpu_service(1, 64), view, settings) ==
        "1 GPU with 64 CPU would strand 3 more of 8 idle a100 GPUs, which need 8 CPU each");
  settings.reserve.per_idle_gpu.max_stranded_per_gpu = Decimal{3};
  CHECK(answer({gpu_service(1, 64)}, view, settings) == "bid");
}

TEST_CASE("The reserve is capped at a GPU's part of its node") {
  ClusterView view = one_node(gpu_node("g", 8, 2));
  CHECK(answer({gpu_service(1, 4)}, view, with_gpu_reserve(8)) == "bid");
  view.nodes[0].used = amounts(4, 1, 1);
  CHECK(answer({gpu_service(1, 4)}, view, with_gpu_reserve(8)) == "bid");
  CHECK_THAT(message(cpu_service(1), view, with_gpu_reserve(8)), ContainsSubstring("of the 4 CPU"));
}

TEST_CASE("A model's own reserve replaces the general one") {
  Settings settings = with_gpu_reserve(8);
  settings.reserve.per_idle_gpu.models = {{"h100", amounts(16)}, {"t4", amounts(2)}};
  CHECK(answer({cpu_service(33)}, one_node(gpu_node("g", 96, 4, card("h100"))), settings) ==
        "gpu_reserve");
  CHECK(answer({cpu_service(88)}, one_node(gpu_node("g", 96, 4, card("t4"))), settings) == "bid");
}

TEST_CASE("An order for all of an empty GPU node passes any reserve and headroom") {
  Service all = gpu_service(8, 96);
  all.memory_bytes = 1024 * kGibibyte;
  CHECK(answer({all}, one_node(gpu_node("g", 96, 8)), cautious_settings()) == "bid");
}

TEST_CASE("Headroom does not cost the last GPU") {
  ClusterView view = one_node(gpu_node("g", 96, 8));
  for (int lease = 0; lease < 8; ++lease) {
    CHECK(answer({gpu_service(1, 12)}, view, cautious_settings()) == "bid");
    view.nodes[0].used += amounts(12, 1, 1);
  }
}

TEST_CASE("A proxy may share the reserve with its GPU service, in either order") {
  const ClusterView view = one_node(gpu_node("g", 64, 8));
  const Service proxy{.cpu_millis = 500};
  CHECK(answer({gpu_service(1, 8), proxy}, view, with_gpu_reserve(8)) == "bid");
  CHECK(answer({proxy, gpu_service(1, 8)}, view, with_gpu_reserve(8)) == "bid");
  CHECK(answer({proxy}, view, with_gpu_reserve(8)) == "gpu_reserve");
}

TEST_CASE("Held GPUs keep their reserve") {
  ClusterView view = one_node(gpu_node("g", 70, 8));
  view.nodes[0].hold({1, {100, 0, 0, 8, 1}}, true);
  CHECK(answer({cpu_service(64)}, view, with_gpu_reserve(8)) == "gpu_reserve");
  CHECK_THAT(message(gpu_service(1, 1), view), ContainsSubstring("1 is held for open bids"));
}

TEST_CASE("An open bid is charged its own amounts or its GPUs' reserve, never both") {
  ClusterView view = one_node(gpu_node("g", 96, 8));
  const Settings settings = with_gpu_reserve(8);
  view.nodes[0].hold({1, {48'000, kGibibyte, 0, 4, 1}}, true);
  CHECK(answer({gpu_service(1, 24)}, view, settings) == "bid");
  CHECK(answer({cpu_service(16)}, view, settings) == "bid");
  CHECK(answer({cpu_service(17)}, view, settings) == "gpu_reserve");
  CHECK(message(gpu_service(1, 40), view, settings) ==
        "1 GPU with 40 CPU would strand 2 more of 4 idle a100 GPUs, which need 8 CPU each, if open "
        "bids win");

  // The first may win and this one lose, so what it leaves unused is nobody's.
  view.nodes[0].hold({2, {100, kGibibyte, 0, 4, 1}}, true);
  CHECK(answer({cpu_service(16)}, view, settings) == "bid");
  CHECK(answer({cpu_service(17)}, view, settings) == "gpu_reserve");
}

TEST_CASE("Each idle GPU keeps a pod slot") {
  const ClusterView view = one_node(gpu_node("g", 96, 8));
  const Settings settings = with_gpu_reserve(8);
  const auto tiny = [](std::int64_t count) { return Service{.cpu_millis = 10, .count = count}; };
  CHECK(answer({tiny(102)}, view, settings) == "bid");
  CHECK(message(tiny(103), view, settings) ==
        "103 pod slots would leave 7 of the 8 pod slots reserved for 8 idle a100 GPUs");
  CHECK(answer({gpu_service(1, 8), tiny(103)}, view, settings) == "bid");
  CHECK(answer({gpu_service(1, 8), tiny(104)}, view, settings) == "strands_gpus");
  CHECK(answer({tiny(110)}, view) == "bid");
}

TEST_CASE("GPUs that are labelled but not allocatable are reserved for, and not leased") {
  Node node = gpu_node("g", 70, 8);
  node.allocatable.gpus = GENERATE(7, 0);
  CHECK(answer({gpu_service(8, 8)}, one_node(node)) == "no_capacity");
  CHECK(answer({cpu_service(7)}, one_node(node), with_gpu_reserve(8)) == "gpu_reserve");
  CHECK(answer({cpu_service(6)}, one_node(node), with_gpu_reserve(8)) == "bid");
}

TEST_CASE("Update headroom is an amount or a share of the node") {
  const ClusterView view = one_node(cpu_node("c", 32, 100));
  CHECK(answer({cpu_service(30)}, view, cautious_settings()) == "bid");
  CHECK(message(cpu_service(31), view, cautious_settings()) ==
        "31 CPU would leave 1 of the 2 CPU that a node keeps free for updates");
  CHECK(answer({{1, 95 * kGibibyte}}, view, cautious_settings()) == "bid");
  CHECK(answer({{1, 95 * kGibibyte + 1}}, view, cautious_settings()) == "update_headroom");
}

TEST_CASE("largest_replica keeps room for one more of the largest running replica") {
  ClusterView view = view_of({cpu_node("a", 20), cpu_node("b", 10)});
  view.demand.largest_cpu_replica = {16'000, kGibibyte, 0, 0, 1};
  Settings settings;
  settings.reserve.update_headroom.largest_replica = true;
  CHECK(plan(cpu_service(10), view, settings) == "b x1;");
  CHECK(answer({cpu_service(10), cpu_service(4)}, view, settings) == "bid");
  CHECK(answer({cpu_service(11)}, view, settings) == "update_headroom");
}

TEST_CASE("Unleased storage and IPs keep CPU for the orders that would lease them") {
  Node node = gpu_node("g", 20, 1);
  node.hardware.storage_classes = {"beta3"};
  ClusterView view = one_node(node);
  view.sources.storage_bytes = {true, false, {{{"beta3", 4096 * kGibibyte}}}};
  view.sources.ips = {true, false, 3};
  Settings settings;
  settings.reserve.per_idle_storage.each = amounts(1);
  settings.reserve.per_idle_ip = amounts(2);
  const auto with_ip = [](std::int64_t cpus) {
    Service service = cpu_service(cpus);
    service.ips = 1;
    return service;
  };
  const auto with_tebibyte = [](std::int64_t cpus) {
    return with_volume(cpu_service(cpus), "beta3", 1024);
  };

  CHECK(answer({cpu_service(10)}, view, settings) == "bid");
  CHECK(answer({cpu_service(11)}, view, settings) == "storage_reserve ip_reserve");
  CHECK(answer({with_ip(12)}, view, settings) == "bid");
  CHECK(answer({with_ip(13)}, view, settings) == "storage_reserve ip_reserve");
  CHECK(answer({with_volume(cpu_service(11), "beta3", 1)}, view, settings) != "bid");
  CHECK(answer({with_tebibyte(11)}, view, settings) == "bid");
  CHECK(answer({with_tebibyte(12)}, view, settings) != "bid");

  SECTION("and an order has its own part even where the rest is short") {
    ClusterView short_of_cpu = view;
    short_of_cpu.nodes[0].used = amounts(15);
    CHECK(answer({with_ip(2)}, short_of_cpu, settings) == "bid");
    CHECK(answer({with_ip(3)}, short_of_cpu, settings) != "bid");
  }
  SECTION("and an open bid is not charged both its CPU and its IP's") {
    ClusterView held = view;
    held.nodes[0].hold({1, {5000, 0, 0, 0, 1}}, false);
    held.held = {.ips = 1, .by_bid = {{1, {0, 1, amounts(5)}}}};
    CHECK(answer({cpu_service(7)}, held, settings) == "bid");
    CHECK(answer({cpu_service(8)}, held, settings) != "bid");
  }
  CHECK(answer({gpu_service(1, 20)}, view, settings) == "bid");
}

TEST_CASE("The console's price probe gets a bid under the shipped rules") {
  const Service probe{100, 256 * kMebibyte, {}, 1, {card("a100")}};
  CHECK(answer({probe}, one_node(gpu_node("g", 64, 8)), shipped_settings()) == "bid");
}

}  // namespace bidgate::testing
