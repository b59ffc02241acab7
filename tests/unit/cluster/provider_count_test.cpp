// The provider's own first-fit count, as bids and checks see it.

#include "driver.h"
#include "support/catch.h"

namespace bidgate::testing {
namespace {

using namespace cluster;

std::string check_counted(Driver& driver, const std::vector<Service>& services) {
  return verdict(policy::decide(order_of(services), driver.cluster.counted_view(driver.now),
                                *driver.cluster.settings(), {policy::Purpose::Check}));
}

const std::vector<Node> kGpuNodeFirst{cpu_node("node2", 130), gpu_node("node1", 80, 8)};

}  // namespace

TEST_CASE("Open bids leave the provider's count room for a GPU") {
  Driver driver(kGpuNodeFirst, with_gpu_reserve(8));
  for (int bid = 0; bid < 4; ++bid) CHECK(driver.bid(cpu_service(16)) == "bid");
  CHECK(driver.bid(cpu_service(16)) == "hides_gpus");
  CHECK(driver.cluster.blocked_only_by_holds(order_of({cpu_service(16)}), driver.now));
  CHECK(check_counted(driver, {cpu_service(16)}) == "hides_gpus");
  CHECK(check_counted(driver, {gpu_service(1, 8)}) == "bid");
  CHECK(check_counted(driver, {gpu_service(8, 64)}) == "provider_refuses");

  SECTION("but an order that is booked elsewhere, or leaves enough, hides nothing") {
    CHECK(driver.bid(cpu_service(17)) == "bid");
    CHECK(driver.bid(cpu_service(8)) == "bid");
  }
  SECTION("nor one that leaves another node with that card") {
    driver.apply(NodeSeen{gpu_node("node3", 80, 8)});
    CHECK(driver.bid(cpu_service(16)) == "bid");
  }
  SECTION("which must be the same card") {
    driver.apply(NodeSeen{gpu_node("node3", 80, 8, card("t4"))});
    CHECK(driver.bid(cpu_service(16)) == "hides_gpus");
  }
  SECTION("and lost bids give the room back") {
    driver.apply(StatusFetched{{}, driver.tick()});
    CHECK(check_counted(driver, {gpu_service(8, 64)}) == "bid");
  }
}

TEST_CASE("With hundreds of open bids, the count follows the cluster a moment late") {
  Driver driver({gpu_node("node1", 158, 1), cpu_node("node2", 200), cpu_node("node3", 200)},
                with_gpu_reserve(8));
  for (int bid = 0; bid < 150; ++bid) REQUIRE(driver.bid(cpu_service(1)) == "bid");
  CHECK(driver.bid(cpu_service(1)) == "hides_gpus");
  driver.apply(NodeSeen{cpu_node("node0", 1)});
  driver.now += std::chrono::milliseconds(30);
  CHECK(driver.bid(cpu_service(1)) == "bid");
  CHECK(driver.bid(cpu_service(1)) == "hides_gpus");
}

TEST_CASE("hides_gpus spares a lone order, and is off with no GPU reserve") {
  Driver driver(kGpuNodeFirst, with_gpu_reserve(8));
  CHECK(driver.bid(cpu_service(80)) == "bid");
  CHECK(check_counted(driver, {gpu_service(1, 8)}) == "provider_refuses");

  Driver unreserved(kGpuNodeFirst);
  for (int bid = 0; bid < 5; ++bid) CHECK(unreserved.bid(cpu_service(16)) == "bid");
}

TEST_CASE("The count keeps room for the shapes in demand, once five GPU leases run") {
  Driver driver({gpu_node("node1", 80, 8), cpu_node("node2", 130), gpu_node("node3", 160, 20)},
                with_gpu_reserve(8));
  const int leases = GENERATE(4, 5);
  for (int lease = 0; lease < 5; ++lease) {
    driver.apply(PodSeen{pod_of(gpu_service(4, 32), std::to_string(lease % leases),
                                std::to_string(lease), "node3")});
  }
  for (int bid = 0; bid < 3; ++bid) CHECK(driver.bid(cpu_service(16)) == "bid");
  CHECK(driver.bid(cpu_service(16)) == (leases == 5 ? "hides_gpus" : "bid"));
}

TEST_CASE("A won bid stays in the count while the status lists it as pending") {
  Driver driver(kGpuNodeFirst, with_gpu_reserve(8));
  driver.bid(cpu_service(64));
  Pod pod = pod_of(cpu_service(64), "lease", "0", "node2");
  pod.starting = true;
  driver.apply(LeaseSeen{{"lease", "owner"}});
  driver.apply(PodSeen{pod});
  const std::vector<Resources> listed{reservation_totals(order_of({cpu_service(64)}))};
  driver.apply(StatusFetched{{.pending = listed}, driver.tick()});
  CHECK(driver.bid(cpu_service(16), "") == "hides_gpus");
  driver.apply(StatusFetched{{.active = listed}, driver.tick()});
  CHECK(driver.bid(cpu_service(16), "") == "bid");
}

TEST_CASE("A check in observe mode knows of the bids that were made against the rules") {
  policy::Settings settings = with_gpu_reserve(8);
  settings.mode = policy::Mode::Observe;
  Driver driver(kGpuNodeFirst, settings);
  for (int bid = 0; bid < 4; ++bid) driver.bid(cpu_service(16));
  CHECK(driver.bid(cpu_service(16)) == "bid hides_gpus");
  CHECK(check_counted(driver, {gpu_service(1, 8)}) == "provider_refuses");
}

TEST_CASE("The provider books services from the last, each from the first node") {
  Driver driver({cpu_node("a", 8), cpu_node("b", 4)});
  CHECK(check_counted(driver, {cpu_service(4), cpu_service(8)}) == "bid");
  CHECK(check_counted(driver, {cpu_service(8), cpu_service(4)}) == "provider_refuses");

  Driver small_first({cpu_node("a", 4), cpu_node("b", 8)});
  CHECK(check_counted(small_first, {cpu_service(4), cpu_service(8)}) == "bid");
}

TEST_CASE("The provider books an open card on its first node, not on the one that was priced") {
  policy::Settings settings;
  settings.pricing.gpu = {{"a100", Decimal{950}}, {"a100.80Gi", Decimal{1400}}};
  Driver driver({gpu_node("a", 80, 1), gpu_node("b", 80, 1, card("a100", "40Gi"))}, settings);
  driver.bid(gpu_service(1, 8));
  CHECK(driver.node("b").held.gpus == 1);
  CHECK(check_counted(driver, {gpu_service(1, 8, 1, card("a100", "80Gi"))}) == "provider_refuses");
}

}  // namespace bidgate::testing
