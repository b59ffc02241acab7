// The reserve that follows demand, through the Cluster that learns it.

#include "bidgate/policy/reserve.h"
#include "driver.h"
#include "support/catch.h"

namespace bidgate::testing {
namespace {

using namespace cluster;
using std::chrono::days;

policy::Settings at_price(std::int64_t usd_per_gpu) {
  policy::Settings settings = shipped_settings();
  settings.pricing.gpu = {{"a100", Decimal{usd_per_gpu}}, {"t4", Decimal{100}}};
  return settings;
}

// Nodes g0, g1 and so on, of 8 GPUs each.
std::vector<Node> fleet(int nodes, std::int64_t cpus) {
  std::vector<Node> all;
  all.reserve(nodes);
  for (int at = 0; at < nodes; ++at) all.push_back(gpu_node("g" + std::to_string(at), cpus, 8));
  return all;
}

struct Provider : Driver {
  using Driver::Driver;

  Resources kept(const std::string& name = "g0") {
    const policy::NodeView& found = node(name);
    return policy::Rooms(cluster.view(now), cluster.settings()->reserve).of(found).per_gpu;
  }

  std::string why(const Service& service) {
    return cluster.bid(order_of({service}), tick()).decision.reasons.at(0).message;
  }

  // Each has one GPU, and an owner of its own unless one is named.
  void run_leases(int count, std::int64_t cpus, const std::string& owner = "") {
    for (int made = 0; made < count; ++made) {
      const std::string name = "lease" + std::to_string(leases++);
      const std::size_t nodes = cluster.nodes().size();
      start_lease(name, owner.empty() ? name : owner, gpu_service(1, cpus),
                  "g" + std::to_string(nodes - 1 - running.size() / 8));
      running.push_back(name);
    }
  }

  void end_leases() {
    for (const std::string& name : std::exchange(running, {})) end_lease(name);
  }

  // Rounds of 20 leases, of a day each.
  void serve(int rounds, std::int64_t cpus, const std::string& owner = "") {
    for (; rounds > 0; --rounds) {
      run_leases(20, cpus, owner);
      now += days(1);
      end_leases();
    }
  }

  int leases = 0;
  std::vector<std::string> running;
};

}  // namespace

TEST_CASE("With no history, an idle GPU keeps 4 CPU, 16Gi and a little disk") {
  Provider provider({gpu_node("g0", 64, 8)}, at_price(1350));
  CHECK(provider.kept() == Resources{4000, 16 * kGibibyte, 10 * kGibibyte, 0, 1});
  CHECK(provider.bid(cpu_service(32), "") == "bid");
  CHECK(provider.why(cpu_service(33)) ==
        "33 CPU would leave 31 of the 32 CPU reserved for 8 idle a100 GPUs: each keeps 4 CPU, the "
        "starting amount until two owners have leased this card");
  Service hoarder = cpu_service(1);
  hoarder.volumes = {{"ephemeral", 9'921 * kGibibyte}};
  CHECK(provider.bid(hoarder, "") == "gpu_reserve");
  hoarder.volumes = {{"ephemeral", 9'920 * kGibibyte}};
  CHECK(provider.bid(hoarder, "") == "bid");
}

TEST_CASE("The shipped rules keep no headroom, and leave some of a small disk") {
  CHECK(Provider({cpu_node("c", 8)}, shipped_settings()).bid(cpu_service(8)) == "bid");
  Node small = gpu_node("g0", 64, 8);
  small.allocatable.ephemeral_storage_bytes = 64 * kGibibyte;
  CHECK(Provider({small}, shipped_settings()).kept().ephemeral_storage_bytes == 6 * kGibibyte);
}

TEST_CASE("The reserve follows paid leases up and down") {
  Provider provider(fleet(4, 192), at_price(1350));
  provider.serve(5, 12);
  // 100 leases of 12 CPU and a fifth more, and the start as 10 leases of 4.
  CHECK(provider.kept().cpu_millis == 13'500);
  for (int round = 0; round < 5; ++round) {
    const std::int64_t before = provider.kept().cpu_millis;
    provider.serve(1, 1);
    CHECK(provider.kept().cpu_millis <= before);
  }
  CHECK(provider.kept().cpu_millis == 1500);
}

TEST_CASE("A dearer card keeps room for larger leases") {
  const auto kept_at = [](std::int64_t usd_per_gpu) {
    Provider provider(fleet(4, 192), at_price(usd_per_gpu));
    provider.serve(1, 10);
    provider.serve(4, 2);
    return provider.kept().cpu_millis;
  };
  CHECK(kept_at(12) == 2500);
  CHECK(kept_at(1350) == 11'300);
}

TEST_CASE("A few leases move the reserve a little, and one owner cannot set it") {
  Provider few(fleet(12, 192), at_price(1350));
  few.run_leases(5, 24);
  CHECK(few.kept().cpu_millis == 10'700);
  CHECK(few.bid(cpu_service(100), "") == "bid");

  Provider provider(fleet(4, 192), at_price(1350));
  provider.serve(10, 24, "whale");
  CHECK(provider.kept().cpu_millis == 4000);
  provider.serve(1, 2);
  const std::int64_t kept = provider.kept().cpu_millis;
  CHECK(kept < 4000);
  for (const std::int64_t cpus : {24, 1}) {
    provider.serve(10, cpus, "whale");
    CHECK(provider.kept().cpu_millis == kept);
  }
}

TEST_CASE("Only leases that run teach the reserve") {
  Provider provider(fleet(4, 192), at_price(1350));
  const Resources first = provider.kept();
  for (int probe = 0; probe < 20; ++probe) {
    CHECK(provider.bid(gpu_service(1, 20), "owner" + std::to_string(probe)) == "bid");
  }
  Pod system = pod_of(gpu_service(1, 20), "kube-system", "burn-in", "g0");
  system.lease = false;
  provider.apply(PodSeen{system});
  provider.start_lease("waiting", "tenant", gpu_service(1, 20), "");
  CHECK(provider.kept() == first);
}

TEST_CASE("With no GPU leased the reserve fades, later for a dearer card, and never to nothing") {
  const auto kept_after = [](int quiet_days, std::int64_t usd_per_gpu, std::int64_t cpus = 192) {
    Provider provider(fleet(1, cpus), at_price(usd_per_gpu));
    provider.now += days(quiet_days) + std::chrono::hours(1);
    return provider.kept().cpu_millis;
  };
  CHECK(kept_after(30, 250) == 4000);
  // A twelfth of $250, over 4 months, is $5.21 of the $19.40 that the start costs.
  CHECK(kept_after(120, 250) == 1100);
  CHECK(kept_after(120, 1350) == 4000);
  CHECK(kept_after(240, 1350) == 2900);
  CHECK(kept_after(3650, 1350) == 2900);
  // A quarter of a small node.
  CHECK(kept_after(120, 1350, 64) == 2000);

  Provider provider(fleet(4, 64), at_price(1350));
  provider.now += days(120) + std::chrono::hours(1);
  CHECK(provider.why(cpu_service(49)) ==
        "49 CPU would leave 15 of the 16 CPU reserved for 8 idle a100 GPUs: each keeps 2 CPU, the "
        "starting amount until two owners have leased this card, faded after 120 days with none "
        "leased");
  provider.run_leases(4, 4, "tenant");
  CHECK(provider.kept().cpu_millis == 4000);

  Provider cheap(fleet(1, 192), at_price(100));
  cheap.now += days(26);
  CHECK(cheap.why(cpu_service(190))
            .ends_with(
                "each keeps 2.1 CPU, the starting amount until two owners have leased this card, "
                "cut to what the card is likely to earn after 25 days with none leased"));
}

TEST_CASE("Each model follows its own demand") {
  std::vector<Node> nodes = fleet(4, 192);
  nodes.front() = gpu_node("g0", 192, 8, card("t4"));
  Provider provider(nodes, at_price(1350));
  provider.serve(100, 12);
  CHECK(provider.kept("g1").cpu_millis == 13'500);
  CHECK(provider.kept("g0").cpu_millis == 500);
}

TEST_CASE("A GPU order may strand GPUs until they are likely to be wanted") {
  Provider provider(fleet(4, 64), at_price(1350));
  CHECK(provider.bid(gpu_service(1, 64), "") == "bid");
  provider.run_leases(15, 6);
  CHECK(provider.bid(gpu_service(1, 64), "") == "bid");
  provider.run_leases(1, 6);
  CHECK(provider.why(gpu_service(1, 64)) ==
        "1 GPU with 64 CPU would strand 7 more of 8 idle a100 GPUs, which need 6.5 CPU each: "
        "learnt from 16 owners' latest leases, with 50% of these GPUs in use lately. They are "
        "likely to be wanted");
  CHECK(provider.bid(gpu_service(8, 64), "") == "bid");

  provider.now += days(100);
  provider.end_leases();
  provider.now += days(10);
  CHECK(provider.bid(gpu_service(1, 64), "") == "bid");
}

TEST_CASE("The config's amounts are a floor for every order, and never fade") {
  policy::Settings settings = at_price(100);
  settings.reserve.per_idle_gpu.each = amounts(8);
  Provider provider(fleet(4, 96), settings);
  provider.serve(10, 1);
  provider.now += days(1000);
  CHECK(provider.kept().cpu_millis == 8000);
  CHECK(provider.why(cpu_service(33)).ends_with("each keeps 8 CPU, the amount in the config"));
  CHECK(provider.bid(gpu_service(1, 48), "") == "bid");
  CHECK(provider.bid(gpu_service(1, 49), "") == "strands_gpus");
  CHECK(Provider(fleet(1, 32), settings)
            .why(gpu_service(1, 32))
            .ends_with("need 4 CPU each: the amount in the config, cut to the node's size"));
}

TEST_CASE("A GPU that has room for a typical lease is not reported as stranded") {
  Provider provider(fleet(4, 96), at_price(1350));
  provider.serve(1, 10);
  provider.serve(4, 2);
  const auto stranded = [&] {
    const policy::NodeView& node = provider.node("g0");
    return policy::Rooms(provider.cluster.view(provider.now), at_price(1350).reserve)
        .stranded_on(node)
        .approximate();
  };
  provider.start_lease("web", "tenant", cpu_service(40), "g0");
  REQUIRE(provider.kept().cpu_millis == 11'300);
  CHECK(stranded() == 0);
  provider.start_lease("miner", "tenant", cpu_service(56), "g0");
  CHECK(stranded() == 8);
}

TEST_CASE("Relists and restarts count no lease twice, and miss none") {
  const std::vector<Node> nodes = fleet(4, 192);
  Provider provider(nodes, at_price(1350));
  provider.serve(2, 12);
  std::vector<Lease> leases;
  std::vector<Pod> pods;
  for (const std::string name : {"a", "b", "c", "d", "e"}) {
    provider.start_lease(name, "whale", gpu_service(1, 20), "g0");
    leases.push_back({name, "whale", provider.now});
    pods.push_back(pod_of(gpu_service(1, 20), name, "web", "g0"));
  }
  const SavedState before = provider.cluster.saved_state();
  REQUIRE(before.gpus.at(0).leases.size() == 41);
  provider.list_leases(leases);
  provider.list_pods(pods);
  CHECK(provider.cluster.saved_state().gpus == before.gpus);

  leases.push_back({"new", "minnow", provider.now});
  pods.push_back(pod_of(gpu_service(1, 20), "new", "web", "g1"));
  Provider restarted({}, at_price(1350));
  restarted.now = provider.now;
  restarted.cluster = Cluster(provider.cluster.settings(), {});
  restarted.cluster.restore(before);
  restarted.list_pods(pods);
  restarted.list_leases(leases);
  restarted.apply(NodesListed{nodes});
  const policy::GpuHistory after = restarted.cluster.saved_state().gpus.at(0);
  CHECK(after.leases.size() == 42);
  CHECK(after.first_seen == before.gpus.at(0).first_seen);
}

TEST_CASE("A node that an unreadable pod excludes leaves the forecast, as after a checkpoint") {
  Provider live(fleet(2, 96), at_price(1000));
  live.run_leases(4, 8);
  const auto leased_percent = [](Provider& provider) {
    return provider.cluster.view(provider.now).forecasts.at(0).leased_percent;
  };
  CHECK(leased_percent(live) == 25);
  Pod agent{"kube-system", "agent", "g0", {.pods = 1}};
  agent.unreadable = true;
  live.apply(PodSeen{agent});
  CHECK(leased_percent(live) == 50);

  Provider rebuilt(live.cluster.nodes(), at_price(1000));
  std::vector<Pod> pods;
  live.cluster.pods().for_each([&](const Pod& pod) { pods.push_back(pod); });
  rebuilt.list_pods(pods);
  rebuilt.cluster.restore(live.cluster.saved_state());
  CHECK(rebuilt.cluster.view(live.now).forecasts == live.cluster.view(live.now).forecasts);

  live.apply(PodGone{"kube-system", "agent"});
  CHECK(leased_percent(live) == 25);
}

}  // namespace bidgate::testing
