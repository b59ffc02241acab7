#include "support/builders.h"
#include "support/catch.h"

namespace bidgate::testing {
namespace {

using policy::ClusterView;
using policy::decide;
using policy::Settings;

std::string answer(const std::vector<Service>& services, const ClusterView& view,
                   const Settings& settings = {}) {
  return verdict(decide(order_of(services), view, settings));
}

std::string message(const Service& service, const ClusterView& view,
                    const Settings& settings = {}) {
  return decide(order_of({service}), view, settings).reasons.at(0).message;
}

// "node x replicas" for each part of the placement.
std::string plan(const Service& service, const ClusterView& view, const Settings& settings = {}) {
  std::string text;
  for (const auto& part : decide(order_of({service}), view, settings).placement) {
    text += view.nodes[part.node].name + " x" + std::to_string(part.replicas) + ";";
  }
  return text;
}

ClusterView one_node(const Node& node, const Resources& used = {}) {
  ClusterView view;
  add_node(view, node, used);
  return view;
}

Service with_volume(Service service, const std::string& storage_class, std::int64_t gib) {
  service.volumes.push_back({storage_class, gib * kGibibyte});
  return service;
}

}  // namespace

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
  CHECK(answer({all}, one_node(gpu_node("g", 96, 8)), shipped_settings()) == "bid");
}

TEST_CASE("Headroom does not cost the last GPU") {
  ClusterView view = one_node(gpu_node("g", 96, 8));
  for (int lease = 0; lease < 8; ++lease) {
    CHECK(answer({gpu_service(1, 12)}, view, shipped_settings()) == "bid");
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
  view.nodes[0].held = {100, 0, 0, 8, 1};
  CHECK(answer({cpu_service(64)}, view, with_gpu_reserve(8)) == "gpu_reserve");
  CHECK_THAT(message(gpu_service(1, 1), view), ContainsSubstring("1 is held for open bids"));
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
  CHECK(answer({cpu_service(30)}, view, shipped_settings()) == "bid");
  CHECK(message(cpu_service(31), view, shipped_settings()) ==
        "31 CPU would leave 1 of the 2 CPU that a node keeps free for updates");
  CHECK(answer({{1, 95 * kGibibyte}}, view, shipped_settings()) == "bid");
  CHECK(answer({{1, 95 * kGibibyte + 1}}, view, shipped_settings()) == "update_headroom");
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

TEST_CASE("A decline gives every rule that failed") {
  Settings settings = shipped_settings();
  settings.ratios = {{policy::Measure::Memory, policy::Measure::Cpu, kGibibyte}};
  settings.limits.replica_max = {{Resource::Cpu, 8000}};
  settings.limits.max_leased = {{Resource::Cpu, {100'000, true}}};
  settings.owners.deny = {"akash1bad"};
  Order order = order_of({cpu_service(31)}, "akash1bad");
  order.max_price = Decimal{1};
  CHECK(verdict(decide(order, view_of({cpu_node("c", 32), gpu_node("g", 70, 8)}), settings)) ==
        "gpu_reserve update_headroom max_leased ratio replica_limit owner_denied price_too_low");
}

TEST_CASE("Miners go on the CPU node, although the GPU node is the tighter fit") {
  const ClusterView view = view_of({gpu_node("g", 96, 8), cpu_node("c", 128)});
  CHECK(plan(cpu_service(8, 3), view, with_gpu_reserve(8)) == "c x3;");
  CHECK(plan(cpu_service(16, 10), view, with_gpu_reserve(8)) == "c x8;g x2;");
}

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

TEST_CASE("Small GPU leases leave whole nodes whole") {
  ClusterView view = view_of({gpu_node("a", 96, 8)});
  add_node(view, gpu_node("b", 96, 8), amounts(48, 0, 6));
  CHECK(plan(gpu_service(1, 8, 2), view, with_gpu_reserve(8)) == "b x2;");
}

TEST_CASE("While whole nodes are plenty, spare CPU is kept for the shape that needs it") {
  ClusterView view;
  for (int node = 0; node < 50; ++node) add_node(view, gpu_node(std::to_string(node), 96, 8));
  add_node(view, gpu_node("lean", 40, 4));
  add_node(view, gpu_node("rich", 70, 1));
  CHECK(plan(gpu_service(1, 8), view, with_gpu_reserve(8)) == "rich x1;");
  view.demand.shapes = {{amounts(64, 16, 1), 5}};
  CHECK(plan(gpu_service(1, 8), view, with_gpu_reserve(8)) == "lean x1;");
}

TEST_CASE("Where 8-GPU leases are common, the largest nodes are opened last") {
  ClusterView view = view_of({gpu_node("large", 128, 8), gpu_node("small", 96, 8)});
  view.demand.shapes = {{amounts(12, 16, 1), 5}};
  CHECK(plan(gpu_service(1, 24), view, with_gpu_reserve(8)) == "large x1;");
  view.demand.shapes.push_back({amounts(64, 16, 8), 5});
  CHECK(plan(gpu_service(1, 24), view, with_gpu_reserve(8)) == "small x1;");
}

TEST_CASE("An order that largest-first cannot place is found by the search") {
  const ClusterView view = view_of({cpu_node("a", 10), cpu_node("b", 10)});
  CHECK(answer({cpu_service(5), cpu_service(4, 2), cpu_service(3), cpu_service(2, 2)}, view) ==
        "bid");
  CHECK(answer({cpu_service(6), cpu_service(7), cpu_service(5)}, view) == "no_capacity");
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

TEST_CASE("Ratios bound the order's totals") {
  const ClusterView view = one_node(gpu_node("g", 128, 1));
  Settings settings;
  settings.ratios = {{policy::Measure::Cpu, policy::Measure::EphemeralStorage, 1000}};
  CHECK(answer({with_volume(cpu_service(4), "ephemeral", 4)}, view, settings) == "bid");
  CHECK(message(with_volume(cpu_service(4), "ephemeral", 5), view, settings) ==
        "4 CPU with 5Gi of ephemeral storage is below the minimum of 1 CPU per 1Gi of ephemeral "
        "storage");
  CHECK(answer({with_volume(cpu_service(4), "ephemeral", 5), cpu_service(1)}, view, settings) ==
        "bid");
  CHECK(answer({cpu_service(4)}, view, settings) == "bid");

  settings.ratios = {
      {policy::Measure::Cpu, policy::Measure::Memory, {}, 2000, policy::AppliesTo::CpuOnly}};
  CHECK(answer({cpu_service(3)}, view, settings) == "ratio");
  CHECK(answer({gpu_service(1, 3)}, view, settings) == "bid");
}

TEST_CASE("Limits count leases and bids, and only what the order asks for") {
  ClusterView view = one_node(gpu_node("g", 100, 2), amounts(70, 0, 1));
  view.nodes[0].leased = amounts(60, 0, 1);
  view.nodes[0].held = amounts(10);
  Settings settings;
  settings.limits.max_leased = {{Resource::Cpu, {800'000, true}}, {Resource::Gpu, {0}}};
  CHECK(answer({cpu_service(10)}, view, settings) == "bid");
  CHECK(answer({cpu_service(11)}, view, settings) == "max_leased");

  settings.limits = {.per_owner = {{Resource::Cpu, {16'000}}},
                     .replica_min = {{Resource::Cpu, 100}}};
  const policy::Request owner{.owner_has = amounts(12)};
  CHECK(verdict(decide(order_of({cpu_service(4)}), view, settings, owner)) == "bid");
  CHECK(verdict(decide(order_of({cpu_service(1, 5)}), view, settings, owner)) == "owner_limit");
  CHECK(answer({{.cpu_millis = 99}}, view, settings) == "replica_limit");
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
  Service with_ip = cpu_service(16);
  with_ip.ips = 1;

  CHECK(answer({cpu_service(10)}, view, settings) == "bid");
  CHECK(answer({cpu_service(11)}, view, settings) == "storage_reserve ip_reserve");
  CHECK(answer({with_ip}, view, settings) == "bid");
  CHECK(answer({with_ip, cpu_service(1)}, view, settings) == "storage_reserve");
  CHECK(answer({with_volume(cpu_service(15), "beta3", 1)}, view, settings) == "ip_reserve");
  CHECK(answer({gpu_service(1, 20)}, view, settings) == "bid");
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
  view.held_ips = 1;
  CHECK(check(with_ip) == "no_capacity");

  view.sources.storage_bytes.stale = view.sources.ips.stale = true;
  CHECK(check(large) == "source_stale");
  CHECK(check(with_ip) == "source_stale");
  CHECK(check(cpu_service(1)) == "bid");
}

TEST_CASE("Owner lists match whole addresses, and a stale list stops only those it could") {
  ClusterView view = one_node(cpu_node("c", 8));
  Settings settings;
  settings.owners.allow = {"akash1abcd"};
  const auto from = [&](const std::string& owner) {
    return verdict(decide(order_of({cpu_service(1)}, owner), view, settings));
  };
  CHECK(from("akash1abcd") == "bid");
  CHECK(from("akash1abc") == "owner_denied");
  CHECK(from("") == "owner_denied");
  CHECK(decide(order_of({cpu_service(1)}), view, settings, {policy::Purpose::Check}).bid);

  view.sources.allow_list = {
      true, false, std::make_shared<const policy::Addresses>(policy::Addresses{"akash1x"})};
  CHECK(from("akash1x") == "bid");
  view.sources.allow_list.stale = true;
  CHECK(from("akash1x") == "source_stale");
  CHECK(from("akash1abcd") == "bid");
  settings.owners.deny = {"akash1abcd"};
  CHECK(from("akash1abcd") == "owner_denied");
}

TEST_CASE("Doubt means no bid, except in observe mode") {
  ClusterView view = one_node(cpu_node("c", 8));
  view.doubt = "not synced";
  Settings settings;
  CHECK(answer({cpu_service(1)}, view, settings) == "inventory_stale");
  settings.mode = policy::Mode::Observe;
  CHECK(answer({cpu_service(1)}, view, settings) == "bid inventory_stale");
  settings.owners.allow = {"akash1abcd"};
  CHECK(answer({cpu_service(1)}, view, settings) == "inventory_stale owner_denied");
  settings.mode = policy::Mode::Paused;
  CHECK(answer({cpu_service(1)}, view, settings) == "paused");
}

TEST_CASE("The console's price probe gets a bid under the shipped rules") {
  const Service probe{100, 256 * kMebibyte, {}, 1, {card("a100")}};
  CHECK(answer({probe}, one_node(gpu_node("g", 64, 8)), shipped_settings()) == "bid");
}

}  // namespace bidgate::testing
