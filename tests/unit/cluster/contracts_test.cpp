#include "driver.h"
#include "support/catch.h"

namespace bidgate::testing {
namespace {

using namespace cluster;

Node h100_node(const std::string& name, std::int64_t gpus = 8) {
  return gpu_node(name, 96, gpus, card("h100", "80Gi", "sxm"));
}

Service h100s(std::int64_t gpus, std::int64_t cpus = 4) {
  return gpu_service(gpus, cpus, 1, card("h100"));
}

policy::Settings keeping(std::int64_t gpus) {
  policy::Settings settings = shipped_settings();
  settings.pricing.gpu = {{"h100", Decimal{1350}}, {"a100", Decimal{2000}}};
  settings.owners.contracts["partner"] = {{{"h100", gpus}}, settings.pricing};
  return settings;
}

std::string check(Driver& driver, const Service& service, const std::string& owner = "other") {
  return verdict(policy::decide(order_of({service}, owner), driver.cluster.view(driver.now),
                                *driver.cluster.settings()));
}

}  // namespace

TEST_CASE("Kept GPUs go to their owner alone, and its running GPUs count") {
  Driver driver({h100_node("g")}, keeping(6));
  CHECK(check(driver, h100s(2)) == "bid");
  CHECK(check(driver, h100s(3)) == "kept_for_contract");
  CHECK(check(driver, h100s(3), "") == "kept_for_contract");
  CHECK(check(driver, h100s(8), "partner") == "bid");
  CHECK(driver.cluster.bid(order_of({h100s(3)}, "other"), driver.tick())
            .decision.reasons.at(0)
            .message == "the order needs room that is kept under contract for 6 idle h100 GPUs");

  driver.start_lease("theirs", "partner", h100s(4), "g");
  CHECK(check(driver, h100s(2)) == "bid");
  CHECK(check(driver, h100s(3)) == "kept_for_contract");
  driver.start_lease("more", "partner", h100s(3), "g");
  CHECK(check(driver, h100s(1)) == "bid");
  driver.end_lease("theirs");
  CHECK(check(driver, h100s(2)) == "bid");
  CHECK(check(driver, h100s(3)) == "kept_for_contract");
}

TEST_CASE("A contract holds whether open bids win or lose") {
  Driver driver({h100_node("g")}, keeping(4));
  CHECK(driver.bid(h100s(3), "partner") == "bid");
  CHECK(driver.bid(h100s(3), "other") == "bid");
  CHECK(driver.bid(h100s(2), "other") == "kept_for_contract");
  CHECK(driver.cluster.blocked_only_by_holds(order_of({h100s(2)}, "other"), driver.now));
  CHECK(driver.bid(h100s(1), "other") == "bid");
  CHECK(driver.bid(h100s(1), "partner") == "bid");
}

TEST_CASE("The owner's pod counts once between its steering and its binding") {
  Driver driver({h100_node("g")}, keeping(4));
  driver.apply(LeaseSeen{{"theirs", "partner"}});
  Pod pod = pod_of(h100s(4), "theirs", "web", "");
  pod.preferred_node = "g";
  driver.apply(PodSeen{pod});
  CHECK(check(driver, h100s(4)) == "bid");
}

TEST_CASE("Kept GPUs stay together, and keep a reserve that does not fade") {
  Driver driver({h100_node("a"), h100_node("b")}, keeping(8));
  for (int order = 0; order < 8; ++order) CHECK(driver.bid(h100s(1), "other") == "bid");
  CHECK(driver.bid(h100s(1), "other") == "kept_for_contract");
  CHECK(driver.bid(h100s(8), "partner") == "bid");

  Driver quiet({h100_node("g")}, keeping(4));
  quiet.now += std::chrono::days(1000);
  // 4 GPUs keep 4 CPU, and the other 4 an eighth of their 12.
  CHECK(check(quiet, cpu_service(74)) == "bid");
  CHECK(check(quiet, cpu_service(75)) == "kept_for_contract");
  CHECK(check(quiet, h100s(1, 80)) == "bid");
  CHECK(check(quiet, h100s(1, 81)) == "kept_for_contract");
}

TEST_CASE("An order that takes any card goes to one that is not kept, if it pays for that") {
  Driver driver({h100_node("h"), gpu_node("a", 96, 8)}, keeping(8));
  Service any = h100s(1);
  any.cards.clear();
  Order order = order_of({any});
  const policy::Decision decision = driver.cluster.bid(order, driver.tick()).decision;
  REQUIRE(decision.bid);
  CHECK(driver.cluster.view(driver.now).nodes[decision.placement.at(0).node].name == "a");
  CHECK(decision.price.value_or(policy::Price{}).usd_per_month.str() == "2007.2");
  order.max_price = Decimal{4000};
  CHECK(verdict(driver.cluster.bid(order, driver.tick()).decision) == "kept_for_contract");
}

TEST_CASE("Contracts are kept from each other, but none shuts another out") {
  policy::Settings settings = keeping(6);
  settings.owners.contracts["second"] = {{{"h100", 4}}, settings.pricing};
  Driver driver({h100_node("g")}, settings);
  CHECK(check(driver, h100s(1)) == "kept_for_contract");
  CHECK(check(driver, h100s(6), "partner") == "bid");
  CHECK(check(driver, h100s(7), "partner") == "kept_for_contract");
  CHECK(check(driver, h100s(4), "second") == "bid");
  CHECK(check(driver, h100s(5), "second") == "kept_for_contract");
}

TEST_CASE("System pods do not split a contract whose reserve is all of a node") {
  Driver driver({gpu_node("a", 32, 8, card("h100")), gpu_node("b", 32, 8, card("h100"))},
                keeping(8));
  for (const std::string node : {"a", "b"})
    driver.apply(PodSeen{{"kube-system", node, node, {500, 0, 0, 0, 1}}});
  CHECK(check(driver, h100s(8)) == "bid");
  for (int order = 0; order < 8; ++order) CHECK(driver.bid(h100s(1, 1), "other") == "bid");
  CHECK(driver.bid(h100s(8, 30), "partner") == "bid");
}

TEST_CASE("A contract moves to other GPUs for an order that needs those that it had") {
  Driver driver({h100_node("a", 4), gpu_node("b", 96, 4, card("h100", "94Gi"))}, keeping(4));
  for (const std::string ram : {"80Gi", "94Gi"})
    CHECK(check(driver, gpu_service(4, 4, 1, card("h100", ram))) == "bid");
  CHECK(driver.bid(gpu_service(1, 4, 1, card("h100", "80Gi")), "other") == "bid");
  CHECK(check(driver, gpu_service(1, 4, 1, card("h100", "94Gi"))) == "kept_for_contract");
}

TEST_CASE("The owner's GPUs count once while their pod is being replaced") {
  Driver driver({h100_node("g")}, keeping(4));
  driver.start_lease("theirs", "partner", h100s(2), "g");
  driver.apply(PodGone{"theirs", "web"});
  REQUIRE(driver.node("g").pending.gpus == 2);
  CHECK(check(driver, h100s(4)) == "bid");
  CHECK(check(driver, h100s(5)) == "kept_for_contract");
}

TEST_CASE("GPUs that could not be leased now are the last to be kept") {
  Driver driver({h100_node("full", 4), h100_node("open", 8)}, keeping(4));
  driver.start_lease("miner", "other", cpu_service(96), "full");
  CHECK(check(driver, h100s(4)) == "bid");
  CHECK(check(driver, h100s(5)) == "kept_for_contract");
}

}  // namespace bidgate::testing
