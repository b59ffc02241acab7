#include "bidgate/reports/order_list.h"

#include <cmath>

#include "recording.h"

namespace bidgate::testing {
namespace {

using namespace journal;
using namespace reports;

// A dollar an hour for each CPU, and ten for each GPU.
const std::string kPrices = "pricing: {usd_per_month: {cpu: 730, memory: 0, gpu: {a100: 7300}}}\n";

OrderRun run_on(std::vector<Node> nodes, const std::string& rules = "") {
  return {config_of(kPrices + rules).settings, std::move(nodes)};
}

ListedOrder cpus_at(Duration at, std::int64_t cpus, Duration lasts, std::string owner = "akash1a") {
  return {at, order_of({cpu_service(cpus)}, std::move(owner)), lasts};
}

TEST_CASE("listed leases pay until they end, or the run does") {
  OrderRun run = run_on({gpu_node("g1", 16, 2)});
  run.take(cpus_at(0h, 4, 2h));
  run.take({6h, order_of({gpu_service(1, 2)}, "akash1b"), Duration::max()});
  run.take(cpus_at(7h, 15, 1h));
  const Results results = run.finish(10h);
  CHECK((results.orders == 3 && results.bids == 2 && results.gpu_bids == 1));
  CHECK((results.leases == 2 && results.gpu_leases == 1));
  CHECK(results.declines == decltype(results.declines){{policy::ReasonCode::NoCapacity, 1}});
  CHECK(results.revenue_usd.str() == "56");
  CHECK(results.gpu_revenue_usd.str() == "48");
  CHECK(results.usd_per_month.str() == "8760");
  CHECK(std::abs(results.gpus_leased.mean - 0.4) < 1e-9);
  CHECK(std::abs(results.cpus_leased.mean - 1.6) < 1e-9);
  CHECK(results.cpus_leased.at_end == 2);
}

TEST_CASE("a listed lease has its room until the moment that it ends") {
  OrderRun run = run_on({cpu_node("c1", 4)});
  for (int order = 0; order < 4; ++order) run.take(cpus_at(0h, 1, 1h));
  run.take(cpus_at(1h - 1us, 1, 1h));
  run.take(cpus_at(1h, 4, 1h));
  const Results results = run.finish(2h);
  CHECK(results.leases == 5);
  CHECK(results.revenue_usd.str() == "8");
  CHECK(results.usd_per_month.is_zero());
}

TEST_CASE("a listed bid that loses keeps no room") {
  OrderRun run = run_on({cpu_node("c1", 4)});
  run.take(cpus_at(0h, 4, 0h));
  run.take(cpus_at(0h, 4, 1h));
  const Results results = run.finish(1h);
  CHECK((results.bids == 2 && results.leases == 1));
}

TEST_CASE("a listed lease counts once against its owner, and orders with no owner share none") {
  const std::string owner = GENERATE("akash1a", "");
  OrderRun run = run_on({cpu_node("c1", 16)}, "limits: {per_owner: {cpu: 8}}");
  for (int order = 0; order < 4; ++order) run.take(cpus_at(0h, 4, 1h, owner));
  CHECK(run.finish(1h).leases == (owner.empty() ? 4 : 2));
}

TEST_CASE("listed orders in each mode") {
  const auto results_in = [](const std::string& mode) {
    OrderRun run =
        run_on({gpu_node("g1", 16, 2)}, "reserve: {per_idle_gpu: {cpu: 8}}\nmode: " + mode);
    ListedOrder too_cheap = cpus_at(0h, 1, 1h);
    too_cheap.order.max_price = Decimal{1};
    run.take(too_cheap);
    for (int order = 0; order < 3; ++order) run.take(cpus_at(0h, 8, 1h));
    return run.finish(30min);
  };
  CHECK(results_in("enforce").declines.at(policy::ReasonCode::GpuReserve) == 4);
  CHECK(results_in("paused").declines.at(policy::ReasonCode::Paused) == 4);
  const Results observed = results_in("observe");
  CHECK((observed.bids == 3 && observed.leases == 2));
  CHECK(observed.revenue_usd.str() == "8");
  CHECK(observed.gpus_stranded.mean == 2);
}

TEST_CASE("a listed ram volume takes its undivided size") {
  OrderRun run = run_on({cpu_node("c1", 16, 18)}, "provider: {overcommit_pct: {storage: 100}}");
  ListedOrder listed = cpus_at(0h, 1, 1h);
  listed.order.services[0].volumes = {{"ram", 4 * kGibibyte}};
  for (int order = 0; order < 4; ++order) run.take(listed);
  CHECK(run.finish(1h).leases == 2);
}

}  // namespace
}  // namespace bidgate::testing
