#include "contenders.h"

#include <map>

#include "bidgate/policy/price.h"
#include "trace/contender.h"

namespace bidgate::bench {
namespace {

double as_double(Decimal amount) {
  return static_cast<double>(amount.attos()) / static_cast<double>(Decimal::kOne);
}

double share_of_the_run(Duration time) {
  return std::chrono::duration<double>(time) / kRunTime;
}

}  // namespace

double stock_script_earns(const Provider& provider, const policy::Settings& settings,
                          const std::vector<reports::ListedOrder>& orders) {
  Scenario scenario;
  policy::ClusterView view;
  view.nodes.resize(provider.nodes.size());
  for (policy::NodeId id = 0; id < view.nodes.size(); ++id) {
    policy::describe_node(view, id, provider.nodes[id]);
    scenario.nodes.push_back(provider.nodes[id].allocatable);
  }
  for (const reports::ListedOrder& listed : orders) {
    scenario.arrivals.push_back({total_request(listed.order, {})});
  }

  const auto scheduler = with_baseline(Baseline::MostAllocated, scenario, scenario.nodes);
  std::multimap<Duration, std::size_t> endings;
  double earned = 0;
  for (std::size_t index = 0; index < orders.size(); ++index) {
    const auto& [at, order, lasts] = orders[index];
    for (; !endings.empty() && endings.begin()->first <= at; endings.erase(endings.begin())) {
      scheduler->end_lease(endings.begin()->second);
    }
    if (!scheduler->start_lease(index)) continue;
    endings.emplace(at + lasts, index);
    const policy::Price price =
        policy::price_of(order, {}, policy::Unplaced::Cheapest, view, settings, Decimal{1});
    earned += as_double(price.usd_per_month) * share_of_the_run(std::min(lasts, kRunTime - at));
  }
  return earned;
}

double bidgate_earns(const Provider& provider, const policy::Settings& settings,
                     const std::vector<reports::ListedOrder>& orders) {
  reports::OrderRun run(std::make_shared<const policy::Settings>(settings), provider.nodes);
  for (const reports::ListedOrder& listed : orders) run.take(listed);
  return as_double(run.finish(kRunTime).revenue_usd) * share_of_the_run(std::chrono::hours(730));
}

}  // namespace bidgate::bench
