// The decision against a toy cluster that tries every placement, and every outcome of its bids.

#include <map>
#include <random>

#include "support/builders.h"
#include "support/catch.h"
#include "toy_cluster.h"

namespace bidgate::testing {
namespace {

struct Drawn {
  std::vector<toy::Machine> machines;
  toy::Promises promises;
  std::vector<std::pair<toy::Replica, int>> services;  // With their counts.
  toy::Size shape_in_demand{};
};

Drawn draw(std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto below = [&](int bound) { return static_cast<int>(random() % bound); };
  const auto model = [&] { return below(5) == 0 ? "t4" : "a100"; };

  Drawn drawn;
  drawn.machines.resize(1 + below(4));
  for (toy::Machine& machine : drawn.machines) {
    machine = {.size = {8 + below(32), 8 + below(32), 0, 3 + below(16)},
               .cordoned = below(12) == 0,
               .has_storage = below(4) > 0};
    if (below(3) > 0) {
      machine.model = model();
      machine.broken_gpus = below(8) == 0 ? 1 : 0;
      machine.size[toy::Gpus] = 1 + below(8) - machine.broken_gpus;
    }
    machine.running = {below(10), below(10), below(2), below(2)};
    toy::Size room = toy::plus(machine.size, machine.running, -1);
    for (int bids = below(4); bids > 0; --bids) {
      const toy::Size bid{below(12), below(8), below(3), 1};
      if (toy::start(bid, room)) machine.open_bids.push_back(bid);
    }
  }
  drawn.promises = {{below(7), below(5)}, below(3), {below(4), below(3)}};
  if (below(4) == 0) drawn.promises.surge = {1 + below(12), 1 + below(12), 0, 1};
  drawn.shape_in_demand = {1 + below(9), 1 + below(9), 1 + below(2), 1};

  drawn.services.resize(1 + below(3));
  for (auto& [replica, count] : drawn.services) {
    replica = {
        {1 + below(10), 1 + below(7), below(3) == 0 ? 1 + below(2) : 0, 1}, model(), below(8) == 0};
    count = 1 + below(3);
  }
  if (below(8) == 0) drawn.services.push_back(drawn.services.front());
  return drawn;
}

Resources resources_of(const toy::Size& size) {
  return {size[toy::Cpu], size[toy::Memory], 0, size[toy::Gpus], size[toy::Slots]};
}

// The same, as the policy is given it.
struct Given {
  explicit Given(const Drawn& drawn) {
    std::uint64_t bids = 0;
    for (const toy::Machine& machine : drawn.machines) {
      Node node{std::to_string(view.nodes.size()),
                machine.cordoned ? Exclusion::Cordoned : Exclusion::None,
                resources_of(machine.size)};
      if (!machine.model.empty()) {
        node.hardware.cards = {
            {card(machine.model), machine.size[toy::Gpus] + machine.broken_gpus}};
      }
      if (machine.has_storage) node.hardware.storage_classes = {"beta3"};
      policy::NodeView& added = add_node(view, node, resources_of(machine.running));
      for (const toy::Size& bid : machine.open_bids)
        added.hold({++bids, resources_of(bid)}, bid[toy::Gpus] > 0);
    }
    const toy::Promises& promises = drawn.promises;
    view.demand = {.shapes = {{resources_of(drawn.shape_in_demand), 3}},
                   .largest_cpu_replica = resources_of(promises.surge)};
    settings.reserve.per_idle_gpu = {
        .each = resources_of(promises.for_each_gpu),
        .max_stranded_per_gpu = Decimal::parse("0.5") * promises.stranded_halves_per_gpu};
    settings.reserve.update_headroom = {{promises.headroom[toy::Cpu]},
                                        {promises.headroom[toy::Memory]},
                                        {},
                                        promises.surge != toy::Size{}};

    for (const auto& [replica, count] : drawn.services) {
      Service service{.cpu_millis = replica.size[toy::Cpu],
                      .memory_bytes = replica.size[toy::Memory],
                      .gpus = replica.size[toy::Gpus],
                      .count = count};
      if (service.gpus > 0) service.cards = {card(replica.model)};
      if (replica.needs_storage) service.volumes = {{"beta3", 1}};
      order.services.push_back(std::move(service));
    }
  }

  policy::ClusterView view;
  policy::Settings settings;
  Order order = order_of({});
};

}  // namespace

TEST_CASE("Decisions agree with an exhaustive search, and no placement breaks a rule") {
  std::map<std::string, int> seen;
  for (std::uint64_t seed = 0; seed < 10'000; ++seed) {
    CAPTURE(seed);
    const Drawn drawn = draw(seed);
    Given given(drawn);
    const policy::Decision decision = policy::decide(given.order, given.view, given.settings);

    toy::Cluster cluster(drawn.machines, drawn.promises);
    std::vector<toy::Replica> wanted;
    for (const auto& [replica, count] : drawn.services) wanted.insert(wanted.end(), count, replica);
    REQUIRE(decision.bid == cluster.may_take(wanted));
    REQUIRE(decision.bid == policy::passes(given.order, given.view, given.settings));
    REQUIRE(decision.has(policy::ReasonCode::NoCapacity) == !cluster.has_room(wanted));
    REQUIRE_FALSE(decision.has(policy::ReasonCode::SearchLimit));
    // A plan is only a head start, even one made for a cluster with no bids, or for another one.
    Given other(draw(seed + 1));
    const policy::Trial earlier =
        policy::Trial(seed % 2 == 0 ? given.view : other.view).without_holds();
    const policy::Placement plan = policy::decide(given.order, earlier, {}).placement;
    const policy::Decision planned =
        policy::decide(given.order, given.view, given.settings, {.plan = plan});
    REQUIRE(planned.reasons == decision.reasons);
    for (const policy::Decision* each : {&decision, &planned}) {
      if (!each->bid) continue;
      std::vector<toy::Replica> placed;
      std::vector<std::size_t> where;
      for (const policy::Assignment& part : each->placement) {
        placed.insert(placed.end(), part.replicas, drawn.services[part.service].first);
        where.insert(where.end(), part.replicas, part.node);
      }
      REQUIRE(placed == wanted);
      REQUIRE(cluster.allows(placed, where));
    }
    ++seen[verdict(decision)];

    // The order of the services and of the nodes changes nothing.
    std::reverse(given.order.services.begin(), given.order.services.end());
    std::reverse(given.view.nodes.begin(), given.view.nodes.end());
    const policy::Decision reversed = policy::decide(given.order, given.view, given.settings);
    REQUIRE(reversed.reasons == decision.reasons);
    REQUIRE(reversed.price == decision.price);
  }
  for (const char* answer :
       {"bid", "no_capacity", "gpu_reserve", "strands_gpus", "update_headroom"}) {
    CAPTURE(answer);
    CHECK(seen[answer] >= 50);
  }
}

}  // namespace bidgate::testing
