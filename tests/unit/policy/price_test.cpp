#include "bidgate/policy/price.h"

#include <random>

#include "support/builders.h"
#include "support/catch.h"

namespace bidgate::testing {
namespace {

using policy::ClusterView;
using policy::decide;
using policy::Settings;

ClusterView roomy() {
  Node node = gpu_node("g", 1000, 8);
  node.hardware.storage_classes = {"beta1", "beta3", "default"};
  return view_of({node});
}

std::string per_block(const Order& order, const Settings& settings = {},
                      const ClusterView& view = roomy()) {
  return decide(order, view, settings).price.value().per_block.fixed(order.price_precision);
}

std::string per_month(const Service& service, const Settings& settings = {},
                      const ClusterView& view = roomy()) {
  return decide(order_of({service}, "akash1a"), view, settings).price.value().usd_per_month.str();
}

Service only_gpus(std::int64_t count, const Card& wanted) {
  return {.gpus = 1, .cards = {wanted}, .count = count};
}

const Service kSmall{1000, kGibibyte, {{"ephemeral", kGibibyte}}, 0, {}, 1, 1};

}  // namespace

TEST_CASE("The smallest usual order costs 5.745402 uact") {
  CHECK(per_block(order_of({kSmall})) == "5.745402");
  CHECK(per_month(kSmall) == "2.47");
}

TEST_CASE("A price is rounded half up once, and is never zero") {
  Settings settings;
  settings.pricing.blocks_per_month = 1'000'000;
  settings.pricing.cpu = Decimal::parse("0.125");
  Order order = order_of({{.cpu_millis = 1000}});
  order.price_precision = 2;
  CHECK(per_block(order, settings) == "0.13");
  order.services[0].cpu_millis = 1;
  CHECK(per_block(order, settings) == "0.01");
  CHECK(per_block(order_of({{.cpu_millis = 100}})) == "0.372172");
}

TEST_CASE("A maximum below the price is declined with the price, and an equal one is not") {
  Order order = order_of({kSmall});
  order.max_price = Decimal::parse("5.745402");
  CHECK(verdict(decide(order, roomy(), {})) == "bid");
  order.max_price = Decimal::parse("5.745401999");
  CHECK(verdict(decide(order, roomy(), {})) == "price_too_low");
  CHECK_THAT(decide(order, roomy(), {}).reasons[0].message, ContainsSubstring("5.745402 uact"));
}

TEST_CASE("Two equal services cost the same as one with a count of 2") {
  CHECK(per_block(order_of({gpu_service(1, 3), gpu_service(1, 3)})) ==
        per_block(order_of({gpu_service(1, 3, 2)})));
}

TEST_CASE("No volume is free") {
  CHECK(per_month({0, kGibibyte, {{"ram", 64 * kGibibyte}}}) == "52");
  CHECK(per_month({0, 0, {{"beta1", 100 * kGibibyte}}}) == "1");
  CHECK(per_month({0, 0, {{"default", 100 * kGibibyte}}}) == "4");
}

TEST_CASE("A GPU's rate is the most specific one listed, and a new card is never cheap") {
  policy::Pricing pricing;
  pricing.gpu = {{"t4", Decimal::parse("79.5")}};
  CHECK(policy::gpu_rate(card("t4"), pricing).str() == "79.5");
  CHECK(policy::gpu_rate(card("b200"), pricing).str() == "100");
  pricing.gpu = {{"a100", Decimal{900}},
                 {"a100.sxm", Decimal{910}},
                 {"a100.80Gi", Decimal{920}},
                 {"a100.80Gi.sxm", Decimal{930}}};
  CHECK(policy::gpu_rate(card("a100", "80Gi", "sxm"), pricing).str() == "930");
  CHECK(policy::gpu_rate(card("a100", "80Gi", "pcie"), pricing).str() == "920");
  CHECK(policy::gpu_rate(card("a100", "40Gi", "sxm"), pricing).str() == "910");
  CHECK(policy::gpu_rate(card("a100", "40Gi", "pcie"), pricing).str() == "900");
  CHECK(policy::gpu_rate(card("b200"), pricing).str() == "930");
}

TEST_CASE("An open card is priced as the one planned, and in observe mode's doubt as the dearest") {
  Settings settings;
  settings.pricing.gpu = {
      {"a100", Decimal{900}}, {"a100.80Gi", Decimal{1000}}, {"h100", Decimal{2000}}};
  ClusterView view = view_of(
      {gpu_node("a", 8, 1, card("a100", "40Gi")), gpu_node("b", 8, 2, card("a100", "80Gi"))});
  CHECK(per_month(only_gpus(1, card("a100")), settings, view) == "900");
  CHECK(per_month(only_gpus(3, card("a100")), settings, view) == "2900");

  settings.mode = policy::Mode::Observe;
  view.doubt = "stale";
  CHECK(per_month(only_gpus(1, card("a100")), settings, view) == "1000");
  CHECK(per_month(only_gpus(1, card("a100")), settings, {.doubt = "not synced"}) == "1000");
  CHECK(per_month(only_gpus(1, card("a100", "40Gi")), settings, {.doubt = "not synced"}) == "900");
}

TEST_CASE("Only uakt needs the AKT rate") {
  ClusterView view = roomy();
  Order order = order_of({kSmall});
  order.denom = "uakt";
  CHECK(verdict(decide(order, view, {})) == "denom");
  view.sources.akt_usd = {true, false, Decimal{2}};
  CHECK(per_block(order, {}, view) == "2.872701");
  view.sources.akt_usd.stale = true;
  CHECK(verdict(decide(order, view, {})) == "source_stale");
  CHECK(verdict(decide(order_of({kSmall}), view, {})) == "bid");
  order.denom = "uatom";
  CHECK(verdict(decide(order, view, {})) == "denom");
}

TEST_CASE("Scarcity follows running leases alone, and is linear between its points") {
  Settings settings;
  settings.pricing.scarcity[Resource::Cpu] = {{700'000, Decimal{1}}, {950'000, Decimal{3}}};
  const auto [leased, usd] = GENERATE(
      table<int, std::string>({{0, "2.4"}, {700, "2.4"}, {825, "4"}, {950, "5.6"}, {990, "5.6"}}));
  ClusterView view = roomy();
  view.nodes[0].leased = amounts(leased);
  view.nodes[0].held = amounts(5);
  CHECK(per_month(cpu_service(1), settings, view) == usd);
}

TEST_CASE("A discount never takes the price below the monthly minimum") {
  Settings settings;
  settings.owners.discounts = {{"akash1a", Decimal::parse("0.25")}};
  CHECK(per_month(cpu_service(1), settings) == "1.8");
  settings.pricing.minimum_usd_per_month = Decimal{2};
  CHECK(per_month(cpu_service(1), settings) == "2");
}

TEST_CASE("A price too large to hold is a decline") {
  Settings settings;
  settings.pricing.cpu = Decimal::from_attos(Decimal::kMaxAttos);
  Order order = order_of({cpu_service(100)});
  order.max_price = Decimal::from_attos(Decimal::kMaxAttos);
  CHECK(verdict(decide(order, roomy(), settings)) == "price_too_low");
}

TEST_CASE("An order that grows never gets cheaper") {
  std::mt19937_64 random(1);
  Order order = order_of({{1, 1, {{"ephemeral", 1}, {"ram", 1}, {"beta3", 1}}, 1, {card("a100")}}});
  Service& service = order.services[0];
  const std::array fields{&service.cpu_millis,
                          &service.memory_bytes,
                          &service.volumes[0].bytes,
                          &service.volumes[1].bytes,
                          &service.volumes[2].bytes,
                          &service.gpus,
                          &service.count,
                          &service.endpoints,
                          &service.ips};
  Decimal last;
  for (int step = 0; step < 300; ++step) {
    *fields.at(random() % fields.size()) += 1 + static_cast<std::int64_t>(random() % 3);
    const Decimal price = decide(order, roomy(), {}).price.value().per_block;
    REQUIRE(price >= last);
    last = price;
  }
}

}  // namespace bidgate::testing
