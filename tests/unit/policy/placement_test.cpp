#include "bidgate/policy/placement.h"

#include <random>

#include "answers.h"
#include "support/catch.h"

namespace bidgate::testing {

TEST_CASE("Miners go on the CPU node, although the GPU node is the tighter fit") {
  const ClusterView view = view_of({gpu_node("g", 96, 8), cpu_node("c", 128)});
  CHECK(plan(cpu_service(8, 3), view, with_gpu_reserve(8)) == "c x3;");
  CHECK(plan(cpu_service(16, 10), view, with_gpu_reserve(8)) == "c x8;g x2;");
}

TEST_CASE("Miners go on the CPU node while the other's GPUs are all held or unhealthy") {
  ClusterView view = view_of({gpu_node("g", 96, 8), cpu_node("c", 128)});
  if (GENERATE(false, true)) {
    view.nodes[0].held = {100, 0, 0, 8, 1};
  } else {
    view.nodes[0].allocatable.gpus = 0;
  }
  CHECK(plan(cpu_service(8), view, with_gpu_reserve(8)) == "c x1;");
  CHECK(plan(cpu_service(8, 3), view) == "c x3;");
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

// No node is whole, so that how many are, which weighs every choice, stays the same throughout.
TEST_CASE("Many GPU services go where they would go one at a time, the largest first") {
  std::mt19937_64 random(GENERATE(1, 2, 3, 4, 5));
  const auto up_to = [&](std::int64_t most) {
    return 1 + static_cast<std::int64_t>(random() % most);
  };
  ClusterView view;
  for (int node = 0; node < 40; ++node) {
    add_node(view, gpu_node(std::to_string(node), 96, 8), amounts(up_to(60), up_to(900), up_to(6)));
  }
  for (int shape = 0; shape < 8; ++shape) {
    view.demand.shapes.push_back({amounts(up_to(30), up_to(200), up_to(2)), up_to(9)});
  }
  Order order;
  for (std::int64_t at = 0; at < 30; ++at) {
    order.services.push_back(gpu_service(at < 10 ? 2 : 1, 1));
    order.services.back().cpu_millis = 16'000 - 500 * at;
    order.services.back().memory_bytes = up_to(64) * kGibibyte;
  }

  const policy::Placement together = policy::place_won(order, view, {}).value();
  policy::Trial so_far = view;
  for (const policy::Assignment& part : together) {
    const Service& service = order.services[part.service];
    REQUIRE(policy::place_won(order_of({service}), so_far, {}).value().at(0).node == part.node);
    so_far.change(part.node).pending += replica_request(service, {});
  }
}

TEST_CASE("Replicas that a plan has and the order lacks do not excuse the rest") {
  const ClusterView view = view_of({gpu_node("g", 32, 2)});
  Settings settings = with_gpu_reserve(16);
  settings.reserve.per_idle_gpu.max_stranded_per_gpu = Decimal{};
  const policy::Placement both_gpus{{0, 0, 2}, {1, 0, 1}};
  const auto answer_for = [&](std::int64_t replicas) {
    const Order order = order_of({gpu_service(1, 1, replicas), cpu_service(24)});
    return verdict(decide(order, view, settings, {.plan = both_gpus}));
  };
  CHECK(answer_for(2) == "bid");
  CHECK(answer_for(1) == "strands_gpus");
}

TEST_CASE("A trial is placed on as changed, and leaves its view and its copies as they were") {
  ClusterView view = view_of({cpu_node("small", 8), cpu_node("large", 16)});
  view.nodes[1].hold({1, {16 * kMillisPerCpu, 0, 0, 0, 1}}, false);
  const auto node_for = [&](const policy::Trial& trial) {
    const auto placement = policy::place_won(order_of({cpu_service(8)}), trial, {});
    return placement ? view.nodes[placement->front().node].name : "none";
  };

  policy::Trial trial = view;
  trial.change(0).pending.pods = 1;
  const policy::Trial copy = trial;
  trial.change(0).pending.cpu_millis = 1;
  CHECK(node_for(trial.without_holds()) == "large");
  CHECK(node_for(trial) == "none");
  CHECK(node_for(copy) == "small");
  CHECK(view.nodes[0].pending == Resources{});
}

}  // namespace bidgate::testing
