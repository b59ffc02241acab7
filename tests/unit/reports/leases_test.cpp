#include "bidgate/model/input_error.h"
#include "leased_cluster.h"
#include "support/catch.h"

namespace bidgate::testing {
namespace {

template <typename Member>
auto by_dseq(const api::Leases& report, Member member) {
  std::map<std::string, std::remove_cvref_t<std::invoke_result_t<Member, api::LeaseRow>>> found;
  for (const api::LeaseRow& row : report.leases) found[row.name.dseq] = std::invoke(member, row);
  return found;
}

std::map<std::string, bool> fits_after_draining(LeasedCluster& site, const std::string& node) {
  return by_dseq(site.leases({.node = node, .drain = true}),
                 [](const api::LeaseRow& row) { return row.fits_elsewhere.value(); });
}

using Fits = std::map<std::string, bool>;

TEST_CASE("A lease is charged with the GPUs that it strands, whichever resource it uses up") {
  policy::Settings settings;
  settings.reserve.per_idle_gpu.each = amounts(8, 64);
  LeasedCluster site({gpu_node("gpu", 80, 8), cpu_node("cpu", 80)}, settings);
  site.run(1, cpu_service(47), {"gpu"}, 10);
  site.run(2, {.cpu_millis = 1000, .memory_bytes = 1023 * kGibibyte}, {"gpu"}, 10);
  site.run(3, cpu_service(47), {"cpu"}, 900);
  const api::Leases report = site.leases();
  const auto stranded = by_dseq(report, [](const auto& row) { return row.stranded_gpus.value; });
  CHECK(stranded == std::map<std::string, double>{{"1", 4}, {"2", 8}, {"3", 0}});
  CHECK(report.leases.front().name.dseq == "2");
  CHECK(report.totals.stranding == 2);
  CHECK(report.totals.usd_per_month.str() == "920.00");
}

TEST_CASE("A lease's price is the chain's, or its bid's, or else an estimate that says so") {
  LeasedCluster site({gpu_node("gpu", 80, 8)});
  site.settings.pricing.gpu = {{"a100", Decimal{1000}}};
  site.run(1, cpu_service(1), {"gpu"}, 7);
  site.run(2, cpu_service(1), {"gpu"});
  site.prices.push_back({{"akash1owner2", {2, 1, 1}}, "", site.now, Decimal{9}, true});
  site.run(3, gpu_service(2, 10), {"gpu"});
  const api::Leases report = site.leases();
  CHECK(by_dseq(report,
                [](const auto& row) {
                  return row.income.price_from + ' ' + row.income.usd_per_month.str();
                }) == std::map<std::string, std::string>{
                          {"1", "bid 7.00"}, {"2", "chain 9.00"}, {"3", "estimate 2016.80"}});
  CHECK(report.totals.leases == 3);
  CHECK(report.totals.estimated == 1);
  CHECK(report.leases.front().gpu_models == std::vector<std::string>{"a100"});
}

TEST_CASE("Each way for a paid lease to have no node is found, with its cause") {
  Node down = cpu_node("down", 8);
  down.exclusion = Exclusion::NotReady;
  Node cordoned = cpu_node("cordoned", 8);
  cordoned.exclusion = Exclusion::Cordoned;
  LeasedCluster site({cpu_node("cpu", 8), down, cordoned});
  const auto stop = [](Pod& pod) {
    if (pod.node == "down") pod.grace_seconds = 30;
  };
  site.run(1, cpu_service(20), {""});
  site.run(2, gpu_service(1, 1), {""}, {}, [](Pod& pod) { pod.needs.cards = {{card("t4")}}; });
  site.run(3, cpu_service(1), {"cpu", "down"});
  site.run(4, cpu_service(1), {"gone"});
  site.run(5, cpu_service(1), {});
  site.run(6, cpu_service(1), {"down"}, {}, stop);
  site.prices.push_back({{"akash1late", {7, 1, 1}}, "", site.now, Decimal{1}, true});
  site.now += std::chrono::hours(1);
  site.run(11, cpu_service(1), {"cordoned"});
  site.run(12, cpu_service(1), {"down", "cpu"}, {}, stop);
  site.run(13, cpu_service(1), {});
  site.prices.push_back({{"akash1new", {14, 1, 1}}, "", site.now, Decimal{1}, true});

  const api::Leases report = site.leases();
  CHECK(by_dseq(report, [](const auto& row) { return row.trouble.value_or(row.state); }) ==
        std::map<std::string, std::string>{
            {"1", "a pod needs 20 CPU, and the most that a node of its kind has free is 6"},
            {"2", "no node that takes leases has 1 t4"},
            {"3", "its node down is not ready"},
            {"4", "its node gone is gone"},
            {"5", "its namespace has no pods: see the events there"},
            {"6", "its node down is not ready"},
            {"7", "it is active on the chain, but has no namespace: see the provider's log"},
            {"11", "running"},
            {"12", "running"},
            {"13", "starting"},
            {"14", "starting"}});
  CHECK(report.totals.without_node == 7);
  const auto up = [](const std::string& node) { return node == "cpu" || node == "cordoned"; };
  CHECK(reports::leases_without_node(site.sources(), up).size() == 7);
}

TEST_CASE("Pages of leases give each once, in order, with the totals of all") {
  LeasedCluster site({cpu_node("cpu", 800)});
  for (std::uint64_t dseq = 1; dseq <= 25; ++dseq)
    site.run(dseq, cpu_service(1), {"cpu"}, dseq % 4);
  std::vector<std::string> paged, whole;
  for (std::optional<std::string> page = ""; page;) {
    const api::Leases report = site.leases({.limit = 5, .page = *page});
    CHECK(report.totals.leases == 25);
    CHECK(report.leases.size() == 5);
    for (const api::LeaseRow& row : report.leases) paged.push_back(row.name.dseq);
    page = report.next;
  }
  for (const api::LeaseRow& row : site.leases().leases) whole.push_back(row.name.dseq);
  CHECK(paged == whole);
  CHECK(site.leases({.owner = "owner2"}).totals.leases == 7);
  CHECK_THROWS_AS(site.leases({.node = "cpux"}), InputError);
}

TEST_CASE("A drain judges the node's leases together, and those that pay more go first") {
  LeasedCluster site({cpu_node("old", 100), cpu_node("a", 50), cpu_node("b", 10)});
  site.run(1, cpu_service(30), {"old"}, 10);
  site.run(2, cpu_service(30), {"old"}, 20);
  site.run(3, cpu_service(10), {"old", "b"}, 5);
  site.run(4, cpu_service(1), {"a"}, 5);
  CHECK(fits_after_draining(site, "old") == Fits{{"1", false}, {"2", true}, {"3", true}});
  const api::Leases report = site.leases({.node = "old", .drain = true});
  CHECK(report.totals.nowhere_to_go == 1);
  CHECK(report.leases.front().drain_note ==
        "it fits alone, but no way was found to fit it with the leases that pay more");
}

TEST_CASE("A drain finds the one packing that fits") {
  LeasedCluster site({cpu_node("old", 100), cpu_node("a", 10), cpu_node("b", 10)});
  std::uint64_t dseq = 0;
  for (const std::int64_t cpus : {5, 4, 3, 3, 3, 2}) site.run(++dseq, cpu_service(cpus), {"old"});
  CHECK(site.leases({.node = "old", .drain = true}).totals.nowhere_to_go == 0);
}

TEST_CASE("A drained pod needs its card, its storage class and its CPU's architecture") {
  Node old = gpu_node("old", 100, 8), other = gpu_node("other", 100, 8, card("a100", "40Gi"));
  old.hardware.storage_classes = {"beta2", "beta3"};
  other.hardware.storage_classes = {"beta2"};
  LeasedCluster site({old, other});
  const auto needing = [](const Hardware& needs) { return [=](Pod& pod) { pod.needs = needs; }; };
  site.run(1, gpu_service(1, 1), {"old"}, {}, needing({{{card("a100", "80Gi")}}}));
  site.run(2, gpu_service(1, 1), {"old"}, {}, needing({{{card("a100")}}}));
  site.run(3, cpu_service(1), {"old"}, {}, needing({{}, {"beta3"}}));
  site.run(4, cpu_service(1), {"old"}, {}, needing({{}, {"beta2"}}));
  CHECK(fits_after_draining(site, "old") ==
        Fits{{"1", false}, {"2", true}, {"3", false}, {"4", true}});
  CHECK(by_dseq(site.leases({.node = "old", .drain = true}), &api::LeaseRow::drain_note)["3"] ==
        "no node that takes leases has storage class beta3");

  old.hardware.architecture = "amd64";
  other.hardware.architecture = "arm64";
  site.apply(cluster::NodesListed{{old, other}});
  CHECK(site.leases({.node = "old", .drain = true}).totals.nowhere_to_go == 4);
}

TEST_CASE("A drain judges a stopping pod until another has taken its place") {
  LeasedCluster site({cpu_node("old", 40), cpu_node("small", 16)});
  site.run(1, cpu_service(30), {"old"}, {}, [](Pod& pod) { pod.grace_seconds = 30; });
  CHECK(fits_after_draining(site, "old") == Fits{{"1", false}});
  site.apply(cluster::NodeSeen{cpu_node("large", 30)});
  site.apply(cluster::PodSeen{pod_of(cpu_service(30), "lease-1", "next", "large")});
  CHECK(fits_after_draining(site, "old") == Fits{{"1", true}});
}

TEST_CASE("A drain gives no all-clear for a tenant's pod whose lease is unknown") {
  LeasedCluster site({cpu_node("old", 40)});
  site.apply(cluster::PodSeen{pod_of(cpu_service(30), "unlisted", "web", "old")});
  CHECK(site.leases({.node = "old", .drain = true}).stale ==
        "no lease's namespace accounts for 1 tenant pod on the node");
}

TEST_CASE("A drain counts room that bids hold, and says so") {
  LeasedCluster site({cpu_node("old", 10), cpu_node("new", 10)});
  site.run(1, cpu_service(8), {"old"});
  REQUIRE(site.bid(cpu_service(8)) == "bid");
  const api::Leases report = site.leases({.node = "old", .drain = true});
  CHECK(report.totals.nowhere_to_go == 0);
  CHECK(report.notes.front() == "They need room that open bids hold. Pause bidding first.");
}

}  // namespace
}  // namespace bidgate::testing
