#include "bidgate/api/troubles.h"

#include "bidgate/advice/capacity.h"
#include "bidgate/api/inventory.h"
#include "support/catch.h"
#include "support/seeded_drafts.h"

namespace bidgate::api {
namespace {

using namespace testing;

std::string troubles_on(const Node& node, const Resources& used = {}) {
  policy::ClusterView view;
  add_node(view, node, used);
  return describe(inventory_of(view, {}, false).nodes.at(0).troubles);
}

TEST_CASE("a node's troubles have their causes, and a full node has none") {
  Node node = gpu_node("n", 8, 4);
  CHECK(troubles_on(node, {8000, 1024 * kGibibyte, 0, 4, 109}).empty());
  CHECK(troubles_on(node, {.pods = 110}) ==
        "no_pod_slots: no pod slots: the kubelet's limit of 110 pods is reached");
  CHECK(troubles_on(node, amounts(9)) == "overcommitted: its pods ask for 9 CPU, and it has 8");

  SECTION("dead GPUs") {
    node.allocatable.gpus = 1;
    CHECK_THAT(troubles_on(node), ContainsSubstring("dead_gpus: 3 of 4 GPUs dead"));
    node.passthrough_gpus = 3;
    CHECK(troubles_on(node).empty());
  }
  SECTION("time slices are no trouble, and hide no dead card of another vendor") {
    node.allocatable.gpus = 16;
    CHECK(troubles_on(node).empty());
    node.hardware.cards.insert(node.hardware.cards.begin(), {{"amd", "mi300x"}, 1});
    node.amd_gpus = 0;
    CHECK_THAT(troubles_on(node), ContainsSubstring("dead_gpus: 1 of "));
  }
  SECTION("no disk") {
    node.allocatable.ephemeral_storage_bytes = 0;
    CHECK(troubles_on(node) == "no_allocatable: its kubelet offers 0B of ephemeral storage");
  }
  SECTION("a node that is not Akash's matters only if it has GPUs") {
    Node control_plane = cpu_node("n", 8);
    node.exclusion = control_plane.exclusion = Exclusion::NotAkash;
    CHECK(troubles_on(node) == "not_akash: not labelled akash.network=true");
    CHECK(troubles_on(control_plane).empty());
  }
}

TEST_CASE("a standstill counts the nodes by cause") {
  policy::ClusterView view;
  const policy::Settings settings = with_gpu_reserve(8);
  CHECK(standstill_of(view, settings).value().why ==
        "no node can take a lease: the cluster has none");

  for (int i = 0; i < 2; ++i) add_node(view, cpu_node("c", 8)).exclusion = Exclusion::Cordoned;
  add_node(view, cpu_node("p", 8), {.pods = 110});
  add_node(view, gpu_node("g", 16, 2)).allocatable.gpus = 0;
  CHECK(standstill_of(view, settings).value().why ==
        "no node can take a lease: 2 are cordoned, 1 is kept for GPUs that are dead or unlabelled, "
        "1 is out of pod slots");
  CHECK_FALSE(standstill_of(view, settings).value().full);

  add_node(view, cpu_node("f", 8), amounts(8));
  CHECK(standstill_of(view, settings).value().full);
  view.nodes.back().used = amounts(7);
  CHECK_FALSE(standstill_of(view, settings));
}

TEST_CASE("the totals' parts add up, and no bid is possible at a standstill") {
  int standstills = 0;
  int uneven = 0;
  for (std::uint32_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    SeededDrafts random(seed);
    policy::ClusterView view = random.cluster();
    const policy::Settings settings = random.settings();
    if (seed % 2 == 0) view.nodes[0].used.cpu_millis = view.nodes[0].allocatable.cpu_millis - seed;
    const Inventory inventory = inventory_of(view, settings, false);
    const Account& sum = inventory.totals.account;
    auto [used, held, reserved, open] = inventory.totals.parts;
    CHECK(used + held + reserved + open == sum.allocatable);
    CHECK(held + reserved + open == sum.free);
    uneven += open == parts_of(sum).open ? 0 : 1;
    open.gpus = 0;
    CHECK(open == sum.open_to_cpu_orders);

    CHECK(inventory.why_not_bidding.has_value() == (inventory.totals.nodes_taking_leases == 0));
    if (!inventory.why_not_bidding) continue;
    ++standstills;
    const advice::Capacity capacity = advice::capacity({view, settings});
    CHECK_FALSE(capacity.cpu_only.most_cpu);
    for (const advice::ModelCapacity& model : capacity.gpus) CHECK_FALSE(model.offer.most_cpu);
  }
  CHECK(standstills > 0);
  CHECK(uneven > 5);
}

}  // namespace
}  // namespace bidgate::api
