#include "bidgate/daemon/live_cluster.h"

#include "support/builders.h"
#include "support/catch.h"

namespace bidgate::testing {
namespace {

using daemon::Delay;

struct Running {
  explicit Running(std::vector<Node> nodes, policy::Settings settings = {})
      : live({}, std::make_shared<const policy::Settings>(std::move(settings)), {}) {
    using namespace cluster;
    live.apply(NodesListed{std::move(nodes)});
    live.apply(LeasesListed{std::make_shared<LeaseTable>()});
    live.apply(PodsListed{std::make_shared<PodTable>()});
    for (const Kind kind : {Kind::Nodes, Kind::Namespaces, Kind::Pods}) {
      live.apply(Fresh{kind, Time::max()});
    }
  }

  // The verdict, or why there is none yet.
  std::string ask(const Order& order, const std::optional<daemon::Rehearsal>& rehearsal = {},
                  bool may_wait = true) {
    const auto answer = live.bid(order, {}, {.for_status = may_wait}, rehearsal);
    if (const auto* bid = std::get_if<cluster::Bid>(&answer)) return verdict(bid->decision);
    return std::get<Delay>(answer) == Delay::Slow ? "slow" : "held out";
  }
  daemon::Rehearsal rehearse(const Order& order) { return {order, *live.copy(), {}}; }
  std::size_t holds() const { return live.cluster().saved_state().holds.size(); }

  daemon::LiveCluster live;
};

Order ten_services_of_one_cpu() {
  return order_of(std::vector(10, cpu_service(1)), "large");
}

}  // namespace

TEST_CASE("An order that waits for a status leaves no hold behind") {
  const policy::Mode mode = GENERATE(policy::Mode::Enforce, policy::Mode::Observe);
  Running running({cpu_node("c", 10)}, {mode});
  CHECK(running.ask(order_of({cpu_service(6)}, "first")) == "bid");
  CHECK(running.ask(order_of({cpu_service(6)}, "second")) == "held out");
  CHECK(running.holds() == 1);
  CHECK(running.ask(order_of({cpu_service(4)}, "third")) == "bid");
}

TEST_CASE("Room that is taken while a slow order is rehearsed is not promised twice") {
  const int spare = GENERATE(3, 4);
  Running running({cpu_node("tight", 10), cpu_node("spare", 20)});
  REQUIRE(running.ask(order_of({cpu_service(20 - spare)}, "first")) == "bid");
  const Order slow = ten_services_of_one_cpu();
  REQUIRE(running.ask(slow) == "slow");
  const daemon::Rehearsal rehearsal = running.rehearse(slow);
  REQUIRE(rehearsal.decision.bid);

  REQUIRE(running.ask(order_of({cpu_service(2, 2)}, "meanwhile")) == "bid");
  CHECK(running.ask(slow, rehearsal) == (spare == 4 ? "bid" : "no_capacity"));
  for (const policy::NodeView& node : running.live.view().nodes) {
    CHECK(node.held.fits_in(node.allocatable));
  }
}

TEST_CASE("A slow order waits for a status, and is rehearsed again under new settings") {
  Running running({cpu_node("c", 12)});
  const Order slow = ten_services_of_one_cpu();
  const daemon::Rehearsal early = running.rehearse(slow);
  running.live.configure(std::make_shared<const policy::Settings>(), {});
  CHECK(running.ask(slow, early) == "slow");

  REQUIRE(running.ask(order_of({cpu_service(6)}, "first")) == "bid");
  CHECK(running.ask(slow, running.rehearse(slow)) == "held out");
  CHECK(running.ask(slow, running.rehearse(slow), false) == "no_capacity");
  CHECK(running.holds() == 1);
}

TEST_CASE("A rehearsal judges an order as a bid does, whatever room the provider has lost") {
  Running running({cpu_node("node2", 130), gpu_node("node1", 80, 8)}, with_gpu_reserve(8));
  REQUIRE(running.ask(order_of({cpu_service(16)}, "first")) == "bid");
  running.live.cap_provider_count(
      {{"node1", {16 * kMillisPerCpu, kMaxAmount, kMaxAmount, kMaxAmount, kMaxAmount}}});
  const Order order = order_of({cpu_service(16)}, "second");
  const auto report = running.live.copy();
  REQUIRE(verdict(policy::decide(order, report->view, *report->settings)) == "hides_gpus");
  CHECK(verdict(running.rehearse(order).decision) == "bid");
  CHECK(running.ask(order) == "bid");
}

}  // namespace bidgate::testing
