// One vendor's GPUs and RDMA units, as pods, holds, updates and contracts take them.

#include "support/devices.h"

#include "bidgate/model/checksum.h"
#include "driver.h"
#include "support/catch.h"

namespace bidgate::testing {
namespace {

using namespace cluster;

Pod vendor_pod(bool amd, const std::string& node) {
  Pod pod = pod_of(amd ? mi210s(1) : l40s(1), "lease", "web", node);
  pod.amd_gpus = amd ? 1 : 0;
  return pod;
}

// As the provider makes it for a service of the group.
Pod grouped_pod(const std::string& group, const std::string& name, const std::string& node = "") {
  Pod pod = pod_of(gpu_service(1, 1), "lease", name, node);
  pod.service = pod.revision = 1;
  pod.interconnect_group = checksum(group);
  pod.extended[kInfiniBand] = 1;
  if (node.empty()) {
    pod.constraints = {{{}}, {{checksum(kHostnameLabel), 0, pod.interconnect_group}}};
  }
  return pod;
}

std::string steered_to(Driver& driver, const Pod& pod) {
  const Steer steer = driver.cluster.steer(pod, false, driver.tick());
  return steer.wait ? "wait" : steer.node.value_or("");
}

}  // namespace

TEST_CASE("Whatever takes one vendor's GPU leaves the other's for sale") {
  const bool amd = GENERATE(false, true);
  const Service taken = amd ? mi210s(1) : l40s(1);
  policy::Settings settings;
  Driver driver({two_vendor_node("g")});
  driver.apply(LeaseSeen{{"lease", "tenant"}});
  SECTION("a running pod") {
    driver.apply(PodSeen{vendor_pod(amd, "g")});
  }
  SECTION("a pod that has no node yet") {
    Pod pod = vendor_pod(amd, "");
    pod.needs.cards = {{taken.cards.front(), 1}};
    driver.apply(PodSeen{pod});
  }
  SECTION("a pod that is being replaced") {
    driver.apply(PodSeen{vendor_pod(amd, "g")});
    driver.apply(PodGone{"lease", "web"});
  }
  SECTION("a hold, also once it is restored") {
    CHECK(driver.bid(taken) == "bid");
    driver.cluster.restore(driver.cluster.saved_state());
  }
  SECTION("a contract") {
    settings.owners.contracts["partner"] = {{{taken.cards.front().model, 2}}, settings.pricing};
    driver.cluster.configure(std::make_shared<const policy::Settings>(settings), {});
  }
  CHECK(driver.bid(taken) != "bid");
  CHECK(driver.bid(amd ? l40s(1) : mi210s(1)) == "bid");
}

TEST_CASE("Bids that take either vendor hold one each") {
  Driver driver({two_vendor_node("g")});
  const Service any = gpu_service(1, 1, 1, {});
  CHECK(driver.bid(any) == "bid");
  CHECK(driver.bid(any) == "bid");
  CHECK(driver.bid(any) == "no_capacity");
  CHECK(driver.node("g").devices.held.amd_gpus == 1);
}

TEST_CASE("A hold moves when a pod takes its vendor's GPU") {
  Driver driver({two_vendor_node("a"), two_vendor_node("b")});
  CHECK(driver.bid(mi210s(1)) == "bid");
  REQUIRE(driver.node("a").held.gpus == 1);
  driver.apply(PodSeen{vendor_pod(true, "a")});
  driver.apply(Tick{});
  CHECK(driver.node("b").held.gpus == 1);
}

TEST_CASE("Pods and holds use up RDMA units, and give them back") {
  Driver driver({rdma_node("a", 2)});
  const Service one = in_group("auto", gpu_service(1, 1));
  driver.apply(PodSeen{grouped_pod("auto", "web", "a")});
  CHECK(driver.bid(one) == "bid");
  CHECK(driver.bid(one) == "no_capacity");
  driver.apply(PodGone{"lease", "web"});
  CHECK(driver.bid(one) == "bid");
}

TEST_CASE("A group's pods are steered apart, although their hold is on one node") {
  // There are too few nodes to plan all three apart.
  Driver driver({rdma_node("a", 8), gpu_node("b", 64, 8), rdma_node("c", 8)});
  CHECK(driver.bid(gpu_service(1, 1, 3), "tenant") == "bid");
  REQUIRE(driver.node("a").held.gpus == 3);
  driver.apply(LeaseSeen{{"lease", "tenant"}});
  CHECK(steered_to(driver, grouped_pod("pair0", "")) == "a");
  SECTION("in a burst") {}
  SECTION("once the first is on the watch") {
    Pod first = grouped_pod("pair0", "first");
    first.preferred_node = "a";
    driver.apply(PodSeen{first});
  }
  SECTION("once it is bound") {
    driver.apply(PodSeen{grouped_pod("pair0", "first", "a")});
  }
  CHECK(steered_to(driver, grouped_pod("pair0", "")) == "c");
  CHECK(steered_to(driver, grouped_pod("pair1", "")) == "a");
}

TEST_CASE("A group's small pod leaves the only large node to the pod that needs it") {
  Node lean = rdma_node("lean", 8);
  lean.allocatable.cpu_millis = 16'000;
  Driver driver({rdma_node("large", 8), lean});
  const Service worker = gpu_service(4, 32);
  CHECK(driver.cluster.bid(order_of({gpu_service(1, 1), worker}, "tenant"), driver.tick()).hold !=
        0);
  REQUIRE(driver.node("large").held.gpus == 5);
  driver.apply(LeaseSeen{{"lease", "tenant"}});
  CHECK(steered_to(driver, grouped_pod("auto", "")) == "lean");
  Pod large = grouped_pod("auto", "");
  large.request = replica_request(worker, {});
  CHECK(steered_to(driver, large) == "large");
}

TEST_CASE("A group's new pod waits for its predecessor's node, and never joins a peer") {
  Driver driver({rdma_node("a", 1), rdma_node("b", 8)});
  driver.apply(LeaseSeen{{"lease", "tenant"}});
  Pod old = grouped_pod("auto", "old", "a");
  driver.apply(PodSeen{old});
  driver.apply(PodSeen{grouped_pod("auto", "peer", "b")});
  old.grace_seconds = 30;
  driver.apply(PodSeen{old});
  CHECK(steered_to(driver, grouped_pod("auto", "")) == "wait");
  driver.apply(PodGone{"lease", "old"});
  CHECK(steered_to(driver, grouped_pod("auto", "")) == "a");
}

}  // namespace bidgate::testing
