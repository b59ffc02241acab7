#include "bidgate/reports/observe.h"

#include "bidgate/api/inventory.h"
#include "recording.h"

namespace bidgate::testing {
namespace {

// A GPU earns a dollar an hour, and a CPU ten cents.
const std::string kHourlyRules =
    "reserve: {per_idle_gpu: {cpu: 8}}\n"
    "pricing: {usd_per_month: {cpu: 73, memory: 0, gpu: {a100: 730}}}\n";

struct Observing {
  explicit Observing(const std::string& rules = kHourlyRules,
                     journal::JournalLimits limits = {std::chrono::days(900), kGibibyte}) {
    recording.emplace(folder.journal(), "mode: observe\n" + rules, limits);
    recording->sync({gpu_node("gpu", 64, 8), cpu_node("cpu", 4)});
  }

  // The scheduler chooses the node, since observe mode steers nothing.
  void lease(const std::string& name, const Service& service, const std::string& node) {
    const Order order = order_of({service}, "akash1" + name);
    REQUIRE(recording->bid(order).decision.bid);
    recording->apply(cluster::LeaseSeen{{name, order.owner, recording->now + 1ms}});
    Pod pod{name, "0", "", replica_request(service, {}), 0, true};
    recording->apply(cluster::PodSeen{pod});
    pod.node = node;
    recording->apply(cluster::PodSeen{pod});
  }

  void lose_bids(const Service& service, int count) {
    while (count-- > 0) {
      recording->bid(order_of({service}, "akash1loser"));
      recording->pass(10min);
    }
  }

  api::Observed report(Time since = Time::min()) {
    recording.reset();
    return reports::report_observed(journal::Journal(folder.journal()), since);
  }

  Folder folder;
  std::optional<Recording> recording;
};

TEST_CASE("observe weighs what flagged leases paid against the GPUs that they stranded") {
  // With a short retention, the journal has a checkpoint every day.
  Observing site(kHourlyRules, {std::chrono::days(12), kGibibyte});
  const std::int64_t gpus_leased = GENERATE(0, 4);
  if (gpus_leased > 0) site.lease("ai", gpu_service(gpus_leased, 8 * gpus_leased), "gpu");
  site.lose_bids(cpu_service(1), 20);
  site.lease("miner", cpu_service(24), "gpu");
  for (int hour = 0; hour < 200; ++hour) {
    if (hour == 50) site.recording->apply(relist_of(site.recording->cluster.pods()));
    if (hour == 60) site.recording->bid(order_of({gpu_service(1, 41 - 8 * gpus_leased)}));
    if (hour == 100) site.recording->end_lease("miner");
    site.recording->pass(1h);
  }
  const api::Observed report = site.report();

  CHECK(report.flagged.orders == 2);
  CHECK(report.flagged.won == 1);
  CHECK(report.flagged.running == 0);
  CHECK(report.flagged.paid_usd.str() == "240.00");
  REQUIRE(report.leases.size() == 1);
  CHECK(report.leases[0].owner == "akash1miner");
  CHECK(report.leases[0].estimated);
  CHECK(report.reasons.at(0).code == "gpu_reserve");
  const api::Protected& harm = report.protects;
  CHECK(harm.stranding_leases == 1);
  CHECK(harm.most_gpus_stranded == 3);
  CHECK(std::lround(harm.gpu_hours.value) == 300);
  CHECK(harm.gpu_worth_usd.str() == "300.00");
  CHECK(harm.gpu_orders_blocked == 1);
  // 4 x 203.3 hours of the 8 x 203.3 - 300 that were on offer.
  CHECK(harm.gpus_leased_percent == (gpus_leased > 0 ? 61 : 0));
  CHECK(report.verdict == "costly");
  CHECK(harm.unfit_leases == 0);
}

TEST_CASE("observe finds enforcing worth it where cheap leases strand GPUs that are in demand") {
  Observing site(
      "reserve: {per_idle_gpu: {cpu: 8}}\npricing: {usd_per_month: {cpu: 20, gpu: {a100: 730}}}\n");
  site.lease("ai", gpu_service(4, 32), "gpu");
  site.lease("miner", cpu_service(32), "gpu");
  site.lose_bids(cpu_service(1), 20);
  site.recording->pass(std::chrono::days(7));
  const api::Observed report = site.report();
  CHECK(report.protects.gpus_leased_percent == 100);
  CHECK(report.flagged.usd_per_month.str() == "640.80");
  CHECK(report.verdict == "worth_it");
}

TEST_CASE("observe blames a flagged lease only for what it stranded where it ran") {
  Observing site(kHourlyRules, {std::chrono::days(12), kGibibyte});
  site.recording->apply(cluster::PodSeen{{"own", "job", "gpu", amounts(16)}});
  // The report starts at a checkpoint, which has that pod. With it, only 6 GPUs are left to strand.
  site.recording->pass(25h);
  const Time since = site.recording->now;
  site.lease("elsewhere", cpu_service(8), "cpu");
  const bool beside_gpus = GENERATE(false, true);
  if (beside_gpus) site.lease("beside", cpu_service(56), "gpu");
  site.recording->pass(10h);
  const api::Protected harm = site.report(since).protects;
  CHECK(harm.stranding_leases == (beside_gpus ? 1 : 0));
  CHECK(harm.gpu_worth_usd.str() == (beside_gpus ? "60.00" : "0.00"));
}

TEST_CASE("observe counts stranded GPUs by what an adaptive reserve had learnt") {
  Observing site(
      "reserve: {per_idle_gpu: {adaptive: true}}\n"
      "pricing: {usd_per_month: {gpu: {a100: 2000}}}\n");
  Recording& recording = *site.recording;
  recording.apply(cluster::NodeSeen{gpu_node("busy", 480, 24)});
  recording.apply(cluster::NodeSeen{gpu_node("gpu", 160, 8)});
  for (int owner = 0; owner < 24; ++owner) {
    site.lease("ai" + std::to_string(owner), gpu_service(1, 20), "busy");
  }
  recording.pass(1h);
  // It leaves each GPU more than the starting 4 CPU, and less than those leases take.
  site.lease("miner", cpu_service(100), "gpu");
  recording.pass(10h);
  const policy::ClusterView& view = recording.cluster.view(recording.now);
  const double stranded = api::inventory_of(view, *recording.cluster.settings(), true)
                              .totals.account.stranded_gpus.value;
  REQUIRE(stranded > 3);

  const api::Observed report = site.report();
  CHECK(report.protects.stranding_leases == 1);
  CHECK(std::abs(report.protects.gpu_hours.value - 10 * stranded) < 0.1);
}

TEST_CASE("observe says so if a flagged lease came before any record of what had been learnt") {
  Observing site("reserve: {per_idle_gpu: {adaptive: true}}\n");
  const bool sampled = GENERATE(false, true);
  if (sampled) site.recording->pass(1s);
  site.lease("miner", cpu_service(60), "gpu");
  const auto is_the_note = [](const std::string& note) {
    return note.ends_with("starting amounts.");
  };
  CHECK(std::ranges::any_of(site.report().notes, is_the_note) == !sampled);
}

TEST_CASE("observe counts leases that did not fit, or had no node, once each") {
  Observing site;
  site.lease("huge", cpu_service(100), "");
  site.lease("crowded", cpu_service(20), "");
  site.lease("placed", cpu_service(10), "gpu");
  site.recording->pass(1h);
  const api::Observed report = site.report();
  CHECK(report.flagged.won == 3);
  CHECK(report.protects.unfit_leases == 2);
  CHECK(report.protects.leases_without_node == 2);
  CHECK(report.protects.unfit_paid_usd.str() == "12.00");
}

TEST_CASE("observe says safe only on enough evidence") {
  const auto [orders, days, verdict] = GENERATE(table<int, int, std::string>(
      {{0, 8, "not_observed"}, {19, 8, "too_early"}, {20, 2, "too_early"}, {20, 8, "safe"}}));
  Observing site;
  site.lose_bids(cpu_service(30), orders);
  site.recording->pass(std::chrono::days(days));
  const api::Observed report = site.report();
  CHECK(report.flagged.orders == orders);
  CHECK(report.verdict == verdict);
}

TEST_CASE("observe leaves out other modes, the time when nothing ran, and earlier orders") {
  Observing site;
  site.lease("early", cpu_service(8), "gpu");
  site.recording->pass(2h);
  site.recording->configure(kHourlyRules);
  site.lose_bids(cpu_service(30), 6);
  site.recording.reset();
  site.recording.emplace(site.folder.journal(), "mode: observe\n" + kHourlyRules,
                         journal::JournalLimits{std::chrono::days(900), kGibibyte}, 50h);
  const Time restarted = site.recording->now;
  site.recording->sync({gpu_node("gpu", 64, 8)});
  site.lose_bids(cpu_service(30), 6);

  const api::Observed all = site.report();
  CHECK(std::lround(all.observed_hours.value) == 3);
  CHECK(all.orders == 7);
  CHECK(all.other_modes_orders == 6);
  CHECK(all.flagged.won == 1);
  const api::Observed late = site.report(restarted + 25min);
  CHECK(late.orders == 3);
  CHECK(late.flagged.won == 0);
}

TEST_CASE("observe lists the leases that paid most, and counts the rest") {
  Observing site;
  for (int number = 1; number <= 60; ++number) {
    site.lease("n" + std::to_string(number), cpu_service(100 + number * 7 % 61), "");
  }
  site.recording->pass(10h);
  const api::Observed report = site.report();
  REQUIRE(report.leases.size() == 50);
  CHECK(report.leases_omitted == 10);
  CHECK(report.leases.front().asked_for == "160 CPU, 1Gi");
  CHECK(report.leases.back().asked_for == "111 CPU, 1Gi");
}

}  // namespace
}  // namespace bidgate::testing
