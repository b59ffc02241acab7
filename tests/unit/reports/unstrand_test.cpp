#include <fmt/format.h>
#include <fmt/ranges.h>

#include <random>

#include "leased_cluster.h"
#include "support/catch.h"

namespace bidgate::testing {
namespace {

// "move 1 to cpu, close 2".
std::string steps_of(const api::Unstrand& report) {
  std::vector<std::string> steps;
  steps.reserve(report.steps.size());
  for (const api::UnstrandStep& step : report.steps) {
    steps.push_back(fmt::format("{} {}{}{}", step.action, step.name.dseq,
                                step.to.empty() ? "" : " to ", fmt::join(step.to, "+")));
  }
  return fmt::format("{}", fmt::join(steps, ", "));
}

// An a100 of 100 USD, with its 8 CPU.
constexpr std::int64_t kCentsOfAGpu = 11'280;

TEST_CASE("Unstranding moves as few leases as it can, and as few of their pods") {
  LeasedCluster site({gpu_node("gpu", 80, 8), cpu_node("cpu", 100)});
  site.run(1, cpu_service(5), {"gpu"});
  site.run(2, cpu_service(5), {"gpu"});
  site.run(3, cpu_service(20), {"gpu", "gpu", "gpu"});
  site.run(4, cpu_service(1), {"gpu"});
  const api::Unstrand report = site.unstrand();
  CHECK(steps_of(report) == "move 3 to cpu");
  CHECK(report.steps.at(0).pods.size() == 3);
  CHECK(report.stranded_gpus == 7);
  CHECK(report.freed_gpus == 7);
  CHECK(report.gained_usd_per_month.str() == "789.60");
  CHECK(report.lost_usd_per_month.amount.is_zero());

  site.apply(cluster::NodeSeen{gpu_node("gpu", 100, 8)});
  CHECK(site.unstrand().steps.at(0).pods.size() == 2);
}

TEST_CASE("With room for one, unstranding moves the dear lease and closes the cheap") {
  LeasedCluster site({gpu_node("gpu", 64, 8), cpu_node("cpu", 40)});
  site.run(1, cpu_service(32), {"gpu"}, 50);
  site.run(2, cpu_service(32), {"gpu"}, 90);
  const api::Unstrand report = site.unstrand();
  CHECK(steps_of(report) == "move 2 to cpu, close 1");
  CHECK(report.lost_usd_per_month.str() == "50.00");
  CHECK(report.steps.at(1).commands.at(0).ends_with(
      "tx market bid close --owner akash1owner1 --dseq 1 --gseq 1 --oseq 1"));
}

TEST_CASE("A move never strands GPUs elsewhere, and the scheduler is kept from doing so") {
  LeasedCluster site({gpu_node("gpu-1", 80, 8), gpu_node("gpu-2", 80, 8)});
  site.run(1, cpu_service(60), {"gpu-1"}, 50);
  CHECK(steps_of(site.unstrand()) == "close 1");
  site.apply(cluster::NodeSeen{cpu_node("cpu", 60)});
  CHECK(site.unstrand().steps.at(0).commands.at(0).starts_with("kubectl taint node gpu-1 bidgate"));
  CHECK(site.unstrand(false).steps.at(0).commands.at(0).starts_with(
      "kubectl taint node gpu-1 gpu-2 bidgate"));
}

TEST_CASE("A moved pod keeps its card and its storage class") {
  Node full = gpu_node("gpu", 80, 8);
  full.hardware.storage_classes = {"beta3"};
  LeasedCluster site({full, gpu_node("h100", 80, 1, card("h100")), cpu_node("cpu", 100)});
  site.run(1, gpu_service(1, 40), {"gpu"}, 10);
  site.run(2, cpu_service(40), {"gpu"}, 20,
           [](Pod& pod) { pod.needs.storage_classes = {"beta3"}; });
  CHECK(steps_of(site.unstrand()) == "close 1, close 2");
  site.apply(cluster::NodeSeen{gpu_node("a100", 80, 1)});
  CHECK(steps_of(site.unstrand()) == "move 1 to a100, close 2");
}

TEST_CASE("Leases that are each smaller than the headroom still strand GPUs, and can move") {
  policy::Settings settings = with_gpu_reserve(4);
  settings.reserve.update_headroom.cpu = {2 * kMillisPerCpu};
  LeasedCluster site({gpu_node("gpu", 32, 4), cpu_node("cpu", 64)}, settings);
  for (std::uint64_t dseq = 1; dseq <= 16; ++dseq) site.run(dseq, cpu_service(2), {"gpu"});
  CHECK(site.leases().totals.stranding == 16);
  CHECK(site.unstrand().freed_gpus == 4);
  CHECK(site.unstrand().steps.size() == 9);
}

TEST_CASE("No lease is closed because another node's move took its only room") {
  LeasedCluster site({gpu_node("a", 64, 8), gpu_node("b", 64, 8), cpu_node("roomy", 30, 64),
                      cpu_node("tight", 32, 8)});
  site.run(1, cpu_service(30), {"a"});
  site.run(2, {.cpu_millis = 30 * kMillisPerCpu, .memory_bytes = 32 * kGibibyte}, {"b"});
  CHECK(steps_of(site.unstrand()) == "move 2 to roomy, move 1 to tight");
}

TEST_CASE("No lease is closed when some of its pods can move") {
  LeasedCluster site({gpu_node("gpu", 76, 8), cpu_node("cpu", 16)});
  site.run(1, cpu_service(8), {"gpu", "gpu", "gpu"}, {}, [](Pod& pod) {
    if (pod.name == "web-0") pod.request.cpu_millis = 12 * kMillisPerCpu;
  });
  CHECK(site.unstrand().steps.at(0).pods == std::vector<std::string>{"web-1", "web-2"});
}

TEST_CASE("A GPU lease is closed only as a last resort, and then its own GPUs count as gained") {
  LeasedCluster site({gpu_node("gpu", 96, 8)});
  site.run(1, gpu_service(4, 64), {"gpu"}, 500);
  site.run(2, cpu_service(32), {"gpu"}, 60);
  CHECK(steps_of(site.unstrand()) == "close 2");

  LeasedCluster alone({gpu_node("gpu", 64, 8)});
  alone.run(1, gpu_service(4, 64), {"gpu"}, 500);
  CHECK(steps_of(alone.unstrand()) == "close 1");
  CHECK(alone.unstrand().gained_usd_per_month.amount * 100 == Decimal{8 * kCentsOfAGpu});
}

TEST_CASE("One closure that frees several nodes beats a cheaper one on each") {
  LeasedCluster site({gpu_node("a", 84, 8), gpu_node("b", 84, 8), gpu_node("c", 84, 8)});
  site.run(1, cpu_service(20), {"a"}, 30);
  site.run(2, cpu_service(20), {"b"}, 30);
  site.run(3, cpu_service(20), {"c"}, 10);
  site.run(4, cpu_service(20), {"a", "b", "c"}, 60);
  const api::Unstrand report = site.unstrand();
  CHECK(steps_of(report) == "close 4");
  CHECK(report.freed_gpus == report.stranded_gpus);
}

TEST_CASE("GPUs that no step is worth freeing stay, with the reason") {
  LeasedCluster site({gpu_node("gpu", 64, 8)});
  const auto why_not = [&] {
    const api::Unstrand report = site.unstrand();
    CHECK(report.steps.empty());
    CHECK(report.freed_gpus == 0);
    return report.nodes.at(0).why_not.value();
  };
  site.run(1, cpu_service(16), {"gpu"}, 5000);
  CHECK(why_not().starts_with("its leases cannot move"));
  site.run(1, cpu_service(16), {"gpu"}, {}, [](Pod& pod) { pod.grace_seconds = 30; });
  CHECK(why_not().starts_with("pods that are stopping"));
  site.run(1, cpu_service(16), {"gpu"}, {}, [](Pod& pod) { pod.lease = false; });
  site.apply(cluster::LeaseGone{"lease-1"});
  CHECK(why_not().starts_with("the room goes to pods that are no lease's"));
}

TEST_CASE("No lease is closed for dead GPUs, for open bids, or on a stale view") {
  Node node = gpu_node("gpu", 64, 8);
  node.allocatable.gpus = 4;
  LeasedCluster site({node});
  site.run(1, cpu_service(32), {"gpu"}, 1);
  REQUIRE(site.bid(gpu_service(1, 12)) == "bid");
  CHECK(site.unstrand().stranded_gpus == 0);
  CHECK(site.leases().totals.stranding == 0);
  site.run(2, cpu_service(16), {"gpu"}, 2);
  CHECK(steps_of(site.unstrand()) == "close 1");
  site.apply(cluster::Fresh{cluster::Kind::Pods, site.now - std::chrono::hours(1)});
  CHECK(site.unstrand().stale);
  CHECK(site.unstrand().steps.empty());
}

TEST_CASE("A plan warns of a waiting lease that could take the room that it frees") {
  LeasedCluster site({gpu_node("gpu", 64, 8)});
  const auto warned = [&] {
    return std::ranges::any_of(site.unstrand().notes, [](const std::string& note) {
      return note.starts_with("The freed room may go to 1 lease");
    });
  };
  site.run(1, cpu_service(40), {"gpu"});
  site.run(2, cpu_service(65), {""});
  CHECK_FALSE(warned());
  site.run(3, cpu_service(40), {""});
  CHECK(warned());
}

TEST_CASE("Names in unstrand's commands stay words for the shell") {
  LeasedCluster site({gpu_node("gpu; reboot", 64, 8), cpu_node("cpu", 64)});
  site.run(1, cpu_service(16), {"gpu; reboot"}, {}, [](Pod& pod) { pod.name = "$(it's)"; });
  const std::vector<std::string> commands = site.unstrand().steps.at(0).commands;
  CHECK(commands.at(0).starts_with("kubectl taint node 'gpu; reboot' "));
  CHECK(commands.at(1).starts_with("kubectl -n lease-1 delete pod '$(it'\\''s)' "));
}

TEST_CASE("Unstranding earns what the best of all plans does, in as few steps") {
  struct Miner {
    std::int64_t cpus, usd;
  };
  std::int64_t with_both = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const auto up_to = [&](unsigned most) {
      return 1 + static_cast<std::int64_t>(random() % most);
    };
    std::vector<Miner> miners(up_to(6));
    std::int64_t taken = 0;
    for (Miner& miner : miners) taken += (miner = {up_to(24), up_to(200)}).cpus;
    const std::int64_t cpus = std::max(taken, 63 + up_to(20)), spare = up_to(50);
    LeasedCluster site({gpu_node("gpu", cpus, 8), cpu_node("cpu", spare)});
    for (std::size_t at = 0; at < miners.size(); ++at) {
      site.run(at + 1, cpu_service(miners[at].cpus), {"gpu"}, miners[at].usd);
    }

    // Each miner stays, moves or is closed. The least is best: cents lost, closures, steps.
    using Outcome = std::array<std::int64_t, 3>;
    const auto outcome_of = [&](const std::vector<int>& fates) -> Outcome {
      std::int64_t free = cpus - taken, moved = 0, cents = 0;
      for (std::size_t at = 0; at < miners.size(); ++at) {
        if (fates[at] != 0) free += miners[at].cpus;
        if (fates[at] == 1) moved += miners[at].cpus;
        if (fates[at] == 2) cents += miners[at].usd * 100;
      }
      if (moved > spare) return {INT64_MAX};
      return {cents + std::max<std::int64_t>(8 - free / 8, 0) * kCentsOfAGpu,
              std::ranges::count(fates, 2), std::ssize(fates) - std::ranges::count(fates, 0)};
    };
    std::vector<int> fates(miners.size());
    Outcome best = outcome_of(fates);
    for (std::size_t at = 0; at < fates.size();) {
      fates[at] = (fates[at] + 1) % 3;
      at = fates[at] == 0 ? at + 1 : 0;
      best = std::min(best, outcome_of(fates));
    }

    const std::int64_t at_stake = outcome_of(fates)[0];
    const api::Unstrand report = site.unstrand();
    for (const api::UnstrandStep& step : report.steps) {
      fates.at(std::stoul(step.name.dseq) - 1) = step.action == "move" ? 1 : 2;
    }
    REQUIRE(outcome_of(fates) == best);
    REQUIRE((report.gained_usd_per_month.amount - report.lost_usd_per_month.amount) * 100 ==
            Decimal{at_stake - best[0]});
    if (best[1] > 0 && best[2] > best[1]) ++with_both;
  }
  CHECK(with_both > 20);
}

}  // namespace
}  // namespace bidgate::testing
