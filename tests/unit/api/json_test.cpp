// What users see, to the byte, and what a command accepts from a daemon.

#include "bidgate/api/capacity.h"
#include "bidgate/api/check.h"
#include "bidgate/api/demand.h"
#include "bidgate/api/health.h"
#include "bidgate/api/inventory.h"
#include "bidgate/api/plan.h"
#include "bidgate/text/field.h"
#include "bidgate/text/timestamp.h"
#include "support/builders.h"
#include "support/catch.h"

namespace bidgate::api {
namespace {

using namespace std::chrono_literals;
using namespace testing;

constexpr Time kNoon = std::chrono::sys_days(std::chrono::year(2026) / 3 / 1) + 12h;

template <typename Document>
Document parsed(const std::string& json) {
  const text::Value tree = text::parse_json(json);
  return from_json<Document>(text::Field(tree));
}

std::string replaced(std::string json, const std::string& from, const std::string& to) {
  REQUIRE_THAT(json, ContainsSubstring(from));
  return json.replace(json.find(from), from.size(), to);
}

// Three GPUs that want 8 CPU each have 16, beside a CPU node and a cordoned one.
Inventory sample_inventory() {
  policy::ClusterView view;
  add_node(view, gpu_node("gpu", 64, 3), amounts(48));
  add_node(view, cpu_node("cpu", 32), amounts(2));
  add_node(view, cpu_node("cordoned", 100)).exclusion = Exclusion::Cordoned;
  view.nodes.emplace_back();
  view.sources.storage_bytes.value = {{"beta\"3", 7}};
  return inventory_of(view, with_gpu_reserve(8), true);
}

TEST_CASE("a bid names its nodes only if there is a view, and a decline has only reasons") {
  const policy::ClusterView view = testing::view_of({cpu_node("n", 8)});
  const Order order{.price_precision = 3};
  policy::Decision decision{
      .bid = true, .price = {{Decimal::parse("1.5"), Decimal{20}}}, .placement = {{0, 0, 2}}};
  const std::string bid =
      R"({"bid":true,"price":"1.500","denom":"uact","usd_per_month":"20.00","reasons":[])";
  CHECK(to_json(decision_of(order, decision, nullptr)) == bid + "}");
  CHECK(to_json(decision_of(order, decision, &view)) ==
        bid + R"(,"placement":[{"service":0,"node":"n","replicas":2}]})");

  decision.bid = false;
  decision.reasons = {{policy::ReasonCode::Denom, "no \"x\""}};
  CHECK(to_json(decision_of(order, decision, &view)) ==
        R"({"bid":false,"reasons":[{"code":"denom","message":"no \"x\""}]})");
}

TEST_CASE("a decision's record does not grow with the order") {
  const cluster::Bid bid{.decision = {.reasons = std::vector<policy::Reason>(100),
                                      .placement = policy::Placement(100)}};
  const DecisionRecord record = record_of(order_of({cpu_service(1, 100)}), bid,
                                          testing::view_of({cpu_node("n", 8)}), {}, kNoon, 1500us);
  CHECK(record.decision.reasons.size() == 32);
  CHECK(record.placement.size() == 16);
  CHECK(record.placement_omitted == 84);
  CHECK(record.took_ms == 1.5);
}

TEST_CASE("health writes a mode by name, and null before the first order") {
  Health health{"ok", policy::Mode::Observe, "live"};
  CHECK(to_json(health) ==
        R"({"status":"ok","mode":"observe","cluster":"live","last_order":null,"checks":[],)"
        R"("bidding":true})");
  health.last_order.value = kNoon + 7999us;
  CHECK_THAT(to_json(health), ContainsSubstring(R"("last_order":"2026-03-01T12:00:00.007Z")"));
}

TEST_CASE("the inventory lists the nodes by name, and sums the eligible ones") {
  const Inventory inventory = sample_inventory();
  REQUIRE(inventory.nodes.size() == 3);
  CHECK(inventory.nodes[0].excluded == "cordoned");
  CHECK(inventory.nodes[2].closed_to_cpu_orders);
  CHECK(inventory.totals.eligible_nodes == 2);
  const Account& sum = inventory.totals.account;
  CHECK(sum.allocatable.cpu_millis == 96'000);
  CHECK(sum.used.cpu_millis == 50'000);
  CHECK(sum.reserved.cpu_millis == 24'000);
  CHECK(sum.open_to_cpu_orders.cpu_millis == 30'000);
  CHECK_THAT(to_json(inventory), ContainsSubstring(R"("idle_gpus":3,"stranded_gpus":1,"parts":)"));
}

TEST_CASE("what is written reads back the same") {
  const std::string inventory = to_json(sample_inventory());
  CHECK(to_json(parsed<Inventory>(inventory)) == inventory);

  const std::string demand = to_json(Demand{
      .from = kNoon,
      .to = kNoon + 1ms,
      .histograms = {{"cpu", "CPU", {{"<=1", {1000}, Counts{2, 1}}, {">1", {}, Counts{0, 0, 3}}}}},
      .win_rates = {{"gpu", "a100", {{{Decimal::parse("900.05")}, 2, 1}}}},
      .node_sizes = {{"8 CPU", {{kNoon, 2, {8000, 10'000'000'000'000'000, 1}, {0, 0, 0.33}}}}}});
  CHECK(to_json(parsed<Demand>(demand)) == demand);
  CHECK_THAT(demand, ContainsSubstring(R"("buckets":[{"label":"<=1","up_to":1000,"asked":2,)"));
  CHECK_THAT(demand, ContainsSubstring(R"({"label":">1","up_to":null,"asked":0,)"));
  CHECK_THAT(demand, ContainsSubstring(R"("up_to_usd_per_month":"900.05")"));
  CHECK_THAT(demand, ContainsSubstring(R"("memory_bytes":10000000000000000,"gpus":1})"));
  CHECK_THAT(demand, ContainsSubstring(R"("gpus":0.33})"));
}

// A member that is added without a place in kMayLack fails here.
TEST_CASE("an older daemon's answer is read") {
  std::string account;
  for (const char* part : {"allocatable", "used", "pending", "held", "reserved", "headroom"}) {
    account +=
        '"' + std::string(part) +
        R"(":{"cpu_millis":1,"memory_bytes":2,"ephemeral_storage_bytes":3,"gpus":4,"pods":5},)";
  }
  account += R"("idle_gpus":1,"stranded_gpus":0.25)";
  const auto inventory = parsed<Inventory>(
      R"({"mode":"enforce","nodes":[{"name":"n","eligible":true,"closed_to_cpu_orders":false,)" +
      account + R"(}],"totals":{"eligible_nodes":1,)" + account + "}}");
  CHECK(inventory.nodes.at(0).account.held == Resources{1, 2, 3, 4, 5});
  CHECK(inventory.totals.account.stranded_gpus.value == 0.25);

  const auto capacity =
      parsed<Capacity>(R"({"gpus":[{"model":"t4","idle":2,"max_per_replica":1}]})");
  CHECK(capacity.gpus.at(0).idle == 2);
  CHECK(parsed<CheckedGroup>(R"({"bid":false,"suggestions":[{"sdl":{"a":[1]}}]})")
            .verdict.advice.suggestions->at(0)
            .sdl->text == R"({"a":[1]})");
}

TEST_CASE("a newer daemon's keys are ignored, and its names are kept") {
  const std::string newer =
      replaced(to_json(sample_inventory()), R"("mode":"enforce")", R"("new":[{}],"mode":"drain")");
  CHECK(parsed<Inventory>(newer).mode == "drain");
  const auto group = parsed<CheckedGroup>(R"({"bid":false,"reasons":[{"code":"new","since":2}]})");
  CHECK(group.verdict.decision.reasons.at(0).code == "new");
}

TEST_CASE("nonsense is refused by the name of its field") {
  const std::string good = to_json(sample_inventory());
  const auto [from, to, error] = GENERATE(table<std::string, std::string, std::string>({
      {R"("name":"cpu",)", "", "nodes[1].name: is missing"},
      {R"("eligible":true)", R"("eligible":2)", "nodes[1].eligible: must be true or false"},
      {R"("cards":[])", R"("cards":{})", "nodes[0].cards: must be a list"},
      {R"("used":{)", R"("used":1,"x":{)", "nodes[0].used: must be a map"},
      {R"(:48000)", R"(:-1)", "nodes[2].used.cpu_millis: must not be negative"},
      {R"("stranded_gpus":1)", R"("stranded_gpus":"one")", "nodes[2].stranded_gpus: "},
  }));
  CHECK_THROWS_WITH(parsed<Inventory>(replaced(good, from, to)), ContainsSubstring(error));
}

TEST_CASE("a view is made of an inventory's eligible nodes, within the limits on amounts") {
  Inventory inventory = sample_inventory();
  const policy::ClusterView view = view_of(inventory);
  REQUIRE(view.nodes.size() == 2);
  CHECK(view.nodes[1].available().cpu_millis == 16'000);
  CHECK(view.nodes[1].installed_gpus == 3);

  inventory.nodes[2].account.pending.pods = kMaxAmount + 1;
  CHECK_THROWS_WITH(view_of(inventory), R"(node "gpu" has an amount that is too large)");
}

TEST_CASE("of compared plans, the first of the cheapest is chosen") {
  const auto costing = [](std::int64_t usd) {
    return planner::Plan{.usd_per_hour = Decimal{usd}, .lower_bound = Decimal{2}};
  };
  const planner::SizedPlan none{{500}, {}, "too small"};
  const PlanReport report =
      report_of({none, {{4000}, costing(4)}, {{8000}, costing(3)}, {{16000}, costing(3)}});
  CHECK_THAT(to_json(report),
             ContainsSubstring(R"("optimal":false,"gap_percent":33.34,"pods_in_free_room":0,)"
                               R"("use":{},"layouts":[],"sizes":[8],"compared":[)"));
  CHECK(to_json(report_of(std::vector{none})) ==
        R"({"sizes":[],"compared":[{"sizes":[0.5],"problem":"too small"}],)"
        R"("left_out":0,"notes":[]})");
}

TEST_CASE("times are read in UTC alone") {
  CHECK(text::parse_time("2026-03-01T12:00:00Z") == kNoon);
  CHECK(text::parse_time("2026-03-01T12:00:00.25Z") == kNoon + 250ms);
  for (const char* bad : {"", "Z", "noon", "2026-03-01T12:00:00", "2026-03-01T12:00:00.5",
                          "2026-03-01T12:00:00+01:00", "2026-13-01T12:00:00Z"}) {
    CHECK_THROWS_WITH(text::parse_time(bad), ContainsSubstring("must be a time such as"));
  }
}

}  // namespace
}  // namespace bidgate::api
