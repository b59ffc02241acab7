// A lease's room and card, while its pods are replaced.

#include "driver.h"
#include "support/catch.h"

namespace bidgate::testing {
namespace {

using namespace cluster;
using std::chrono::seconds;

// One lease of one pod.
struct Tenant : Driver {
  Tenant(const std::vector<Node>& nodes, const Service& service, const std::string& node)
      : Driver(nodes, with_gpu_reserve(8)), old(pod_of(service, "lease", "old", node)) {
    old.service = old.revision = 1;
    next = old;
    next.name = "new";
    next.node.clear();
    next.revision = 2;
    apply(LeaseSeen{{"lease", "tenant"}});
    apply(PodSeen{old});
  }

  void stop() {
    old.grace_seconds = 30;
    apply(PodSeen{old});
  }
  void end() { apply(PodGone{"lease", "old"}); }

  // A node, "wait", or nothing.
  std::string review() {
    const Steer steer = cluster.steer(next, false, tick());
    return steer.wait ? "wait" : steer.node.value_or("");
  }

  void start_on(const std::string& node) {
    next.node = node;
    apply(PodSeen{next});
  }

  std::string probe(const Service& service) { return bid(service, ""); }

  Pod old;
  Pod next;
};

Tenant miner() {
  return {{cpu_node("cpu", 34), gpu_node("gpu", 80, 8)}, cpu_service(32), "cpu"};
}

}  // namespace

TEST_CASE("A pod that only its predecessor's room suits waits for it, and no order takes it") {
  Tenant tenant = miner();
  SECTION("in a Deployment") {
    tenant.stop();
    CHECK(tenant.review() == "wait");
    tenant.now += seconds(30);
    CHECK(tenant.review() == "wait");
  }
  SECTION("when its review overtakes the deletion") {
    CHECK(tenant.review() == "wait");
    tenant.stop();
    tenant.now += seconds(10);
    CHECK(tenant.review() == "wait");
  }
  SECTION("when a list shows the deletion") {
    tenant.old.grace_seconds = 30;
    tenant.list_pods({tenant.old});
    tenant.now += seconds(10);
    CHECK(tenant.review() == "wait");
  }
  SECTION("in a StatefulSet, which makes the new pod only then") {
    tenant.next.name = "old";
    tenant.stop();
  }
  SECTION("when the update renames its service") {
    tenant.next.service = 2;
    tenant.stop();
    CHECK(tenant.review() == "wait");
  }
  SECTION("when the old pod fails") {}

  tenant.end();
  CHECK(tenant.probe(cpu_service(32)) == "gpu_reserve");
  CHECK(tenant.review() == "cpu");
  CHECK(tenant.review() == "cpu");
  CHECK(tenant.probe(cpu_service(32)) == "gpu_reserve");
  tenant.start_on("cpu");
  CHECK(tenant.node("cpu").available().cpu_millis == 2000);
  CHECK(tenant.cluster.saved_state().updates.empty());
}

TEST_CASE("A pod is admitted at once where it keeps the rules, and frees its old room") {
  Tenant tenant = miner();
  tenant.apply(NodeSeen{cpu_node("spare", 32)});
  const bool surges = GENERATE(false, true);
  if (!surges) tenant.stop();
  CHECK(tenant.review() == "spare");
  tenant.start_on("spare");
  if (surges) tenant.stop();
  tenant.end();
  CHECK(tenant.probe(cpu_service(32)) == "bid");
  CHECK(tenant.cluster.saved_state().updates.empty());
}

TEST_CASE("Each of a lease's pods in turn waits for the watch") {
  Tenant tenant = miner();
  CHECK(tenant.review() == "wait");
  tenant.end();
  tenant.start_on("cpu");
  tenant.now += seconds(3);
  CHECK(tenant.review() == "wait");
}

TEST_CASE("A confidential pod returns to its own card, and takes no ordinary one") {
  Node confidential = gpu_node("tee", 16, 1);
  confidential.passthrough_gpus = std::exchange(confidential.allocatable.gpus, 0);
  Tenant tenant({confidential, gpu_node("plain", 16, 1)}, gpu_service(1, 8), "tee");
  tenant.old.passthrough_gpus = tenant.next.passthrough_gpus = 1;
  tenant.stop();
  CHECK(tenant.review() == "wait");
  tenant.end();
  CHECK(tenant.review() == "tee");
  tenant.apply(PodSeen{tenant.next});
  CHECK(tenant.probe(gpu_service(1, 8)) == "bid");
}

TEST_CASE("Every wait ends") {
  Tenant tenant = miner();
  SECTION("soon after the grace period, if the old pod never goes") {
    tenant.stop();
    tenant.now += seconds(35);
  }
  SECTION("within two minutes, whatever the grace period") {
    tenant.old.grace_seconds = INT64_MAX;
    tenant.apply(PodSeen{tenant.old});
    tenant.now += seconds(120);
  }
  SECTION("in two seconds, if the old pod stays until the new one is Ready") {
    CHECK(tenant.review() == "wait");
    tenant.now += seconds(2);
  }
  SECTION("at once, if the old pod's node is closed") {
    Node node = cpu_node("cpu", 34);
    node.exclusion = Exclusion::Cordoned;
    tenant.apply(NodeSeen{node});
    tenant.stop();
  }
  CHECK(tenant.review() == "gpu");
}

TEST_CASE("Kept room is given up") {
  Tenant tenant = miner();
  tenant.end();
  SECTION("when the lease closes") {
    tenant.apply(LeaseSeen{{"lease", "tenant", {}, true}});
  }
  SECTION("when a list no longer has the lease") {
    tenant.list_leases({});
  }
  SECTION("when a list shows the new pod elsewhere") {
    tenant.next.node = "gpu";
    tenant.list_pods({tenant.next});
  }
  SECTION("after two minutes with no new pod") {
    tenant.now += seconds(119);
    CHECK(tenant.probe(cpu_service(32)) == "gpu_reserve");
    tenant.now += seconds(1);
  }
  CHECK(tenant.probe(cpu_service(32)) == "bid");
}

TEST_CASE("Kept room outlasts a restart") {
  Tenant tenant = miner();
  tenant.end();
  Cluster restarted(tenant.cluster.settings(), {});
  restarted.restore(tenant.cluster.saved_state());
  const std::vector<Node> nodes = tenant.cluster.nodes();
  tenant.cluster = std::move(restarted);
  tenant.list_pods({});
  tenant.apply(NodesListed{nodes});
  tenant.list_leases({{"lease", "tenant"}});
  for (const Kind kind : kKinds) tenant.apply(Fresh{kind, Time::max()});
  CHECK(tenant.probe(cpu_service(32)) == "gpu_reserve");
  CHECK(tenant.review() == "cpu");
}

TEST_CASE("Reviews alone keep no room, and make no stranger wait") {
  Tenant tenant = miner();
  for (int review = 0; review < 5; ++review) tenant.review();
  CHECK(tenant.probe(cpu_service(16)) == "bid");
  CHECK(tenant.cluster.saved_state().updates.empty());
  tenant.next.namespace_name = "no such lease";
  CHECK(tenant.review() != "wait");
}

TEST_CASE("An update keeps its kind of card") {
  Tenant tenant({gpu_node("40", 80, 8, card("a100", "40Gi")), gpu_node("80", 80, 1)},
                gpu_service(1, 8), "80");
  SECTION("by waiting for it") {
    tenant.stop();
    CHECK(tenant.review() == "wait");
    tenant.end();
    CHECK(tenant.review() == "80");
  }
  SECTION("or on another node") {
    tenant.apply(NodeSeen{gpu_node("80-too", 200, 8)});
    if (GENERATE(false, true)) tenant.stop();
    CHECK(tenant.review() == "80-too");
  }
  SECTION("although a cordon has stripped its node's labels") {
    tenant.apply(NodeSeen{gpu_node("80-too", 200, 8)});
    tenant.apply(NodeSeen{{"80", Exclusion::Cordoned}});
    tenant.stop();
    CHECK(tenant.review() == "80-too");
  }
}

TEST_CASE("A pod does not move away from a GPU that it would leave stranded") {
  Tenant tenant({gpu_node("a", 16, 1), gpu_node("b", 16, 1)}, gpu_service(1, 2), "a");
  tenant.apply(PodSeen{pod_of(cpu_service(14), "other", "0", "a")});
  tenant.stop();
  CHECK(tenant.review() == "wait");
}

TEST_CASE("The GPU of a pod that is stopping has its reserve already") {
  Tenant tenant({gpu_node("a", 16, 1)}, gpu_service(1, 2), "a");
  CHECK(tenant.probe(cpu_service(14)) == "bid");
  tenant.stop();
  CHECK(tenant.probe(cpu_service(9)) == "gpu_reserve");
  CHECK(tenant.probe(cpu_service(8)) == "bid");
}

}  // namespace bidgate::testing
