#include "answers.h"
#include "support/catch.h"

namespace bidgate::testing {

TEST_CASE("A decline gives every rule that failed") {
  Settings settings = cautious_settings();
  settings.ratios = {{policy::Measure::Memory, policy::Measure::Cpu, kGibibyte}};
  settings.limits.replica_max = {{Resource::Cpu, 8000}};
  settings.limits.max_leased = {{Resource::Cpu, {100'000, true}}};
  settings.owners.deny = {"akash1bad"};
  Order order = order_of({cpu_service(31)}, "akash1bad");
  order.max_price = Decimal{1};
  CHECK(verdict(decide(order, view_of({cpu_node("c", 32), gpu_node("g", 70, 8)}), settings)) ==
        "gpu_reserve update_headroom max_leased ratio replica_limit owner_denied price_too_low");
}

TEST_CASE("Ratios bound the order's totals") {
  const ClusterView view = one_node(gpu_node("g", 128, 1));
  Settings settings;
  settings.ratios = {{policy::Measure::Cpu, policy::Measure::EphemeralStorage, 1000}};
  CHECK(answer({with_volume(cpu_service(4), "ephemeral", 4)}, view, settings) == "bid");
  CHECK(message(with_volume(cpu_service(4), "ephemeral", 5), view, settings) ==
        "4 CPU with 5Gi of ephemeral storage is below the minimum of 1 CPU per 1Gi of ephemeral "
        "storage");
  CHECK(answer({with_volume(cpu_service(4), "ephemeral", 5), cpu_service(1)}, view, settings) ==
        "bid");
  CHECK(answer({cpu_service(4)}, view, settings) == "bid");

  settings.ratios = {
      {policy::Measure::Cpu, policy::Measure::Memory, {}, 2000, policy::AppliesTo::CpuOnly}};
  CHECK(answer({cpu_service(3)}, view, settings) == "ratio");
  CHECK(answer({gpu_service(1, 3)}, view, settings) == "bid");
}

TEST_CASE("Limits count leases and bids, and only what the order asks for") {
  ClusterView view = one_node(gpu_node("g", 100, 2), amounts(70, 0, 1));
  view.nodes[0].leased = amounts(60, 0, 1);
  view.nodes[0].held = amounts(10);
  Settings settings;
  settings.limits.max_leased = {{Resource::Cpu, {800'000, true}}, {Resource::Gpu, {0}}};
  CHECK(answer({cpu_service(10)}, view, settings) == "bid");
  CHECK(answer({cpu_service(11)}, view, settings) == "max_leased");

  settings.limits = {.per_owner = {{Resource::Cpu, {16'000}}},
                     .replica_min = {{Resource::Cpu, 100}}};
  const policy::Request owner{.owner_has = amounts(12)};
  CHECK(verdict(decide(order_of({cpu_service(4)}), view, settings, owner)) == "bid");
  CHECK(verdict(decide(order_of({cpu_service(1, 5)}), view, settings, owner)) == "owner_limit");
  CHECK(answer({{.cpu_millis = 99}}, view, settings) == "replica_limit");
}

TEST_CASE("Owner lists match whole addresses, and a stale list stops only those it could") {
  ClusterView view = one_node(cpu_node("c", 8));
  Settings settings;
  settings.owners.allow = {"akash1abcd"};
  const auto from = [&](const std::string& owner) {
    return verdict(decide(order_of({cpu_service(1)}, owner), view, settings));
  };
  CHECK(from("akash1abcd") == "bid");
  CHECK(from("akash1abc") == "owner_denied");
  CHECK(from("") == "owner_denied");
  CHECK(decide(order_of({cpu_service(1)}), view, settings, {policy::Purpose::Check}).bid);

  view.sources.allow_list = {
      true, false, std::make_shared<const policy::Addresses>(policy::Addresses{"akash1x"})};
  CHECK(from("akash1x") == "bid");
  view.sources.allow_list.stale = true;
  CHECK(from("akash1x") == "source_stale");
  CHECK(from("akash1abcd") == "bid");
  settings.owners.deny = {"akash1abcd"};
  CHECK(from("akash1abcd") == "owner_denied");
}

TEST_CASE("Doubt means no bid, except in observe mode") {
  ClusterView view = one_node(cpu_node("c", 8));
  view.doubt = "not synced";
  Settings settings;
  CHECK(answer({cpu_service(1)}, view, settings) == "inventory_stale");
  settings.mode = policy::Mode::Observe;
  CHECK(answer({cpu_service(1)}, view, settings) == "bid inventory_stale");
  settings.owners.allow = {"akash1abcd"};
  CHECK(answer({cpu_service(1)}, view, settings) == "inventory_stale owner_denied");
  settings.mode = policy::Mode::Paused;
  CHECK(answer({cpu_service(1)}, view, settings) == "paused");
}

TEST_CASE("max_leased can apply to one kind of order") {
  ClusterView view = one_node(gpu_node("g", 100, 8), amounts(90));
  view.nodes[0].leased = amounts(90);
  Settings settings;
  settings.limits.max_leased = {{Resource::Cpu, {900'000, true}}};
  using enum policy::AppliesTo;
  const auto [kind, cpu_only, gpu] = GENERATE(
      table<policy::AppliesTo, std::string, std::string>({{All, "max_leased", "max_leased"},
                                                          {CpuOnly, "max_leased", "bid"},
                                                          {Gpu, "bid", "max_leased"}}));
  settings.limits.max_leased_applies_to = kind;
  CHECK(answer({cpu_service(1)}, view, settings) == cpu_only);
  CHECK(answer({gpu_service(1, 1)}, view, settings) == gpu);
}

}  // namespace bidgate::testing
