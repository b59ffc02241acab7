#include "feature_list.h"

namespace bidgate::daemon {

using Start = std::unique_ptr<Feature>(Context&);

Start start_bid_route;
Start start_check_routes;
Start start_cluster_source;
Start start_dashboard;
Start start_decisions;
Start start_demand_route;
Start start_health_routes;
Start start_income_checks;
Start start_inventory_route;
Start start_ip_operator;
Start start_journal;
Start start_lists_and_feeds;
Start start_metrics;
Start start_provider;
Start start_public_listener;
Start start_reload;
Start start_webhook;

namespace {

// In the order that they start. One that must see every event comes before the cluster's.
constexpr Start* kFeatures[] = {
    start_journal,         start_demand_route,  start_health_routes,   start_decisions,
    start_metrics,         start_income_checks, start_dashboard,       start_provider,
    start_ip_operator,     start_webhook,       start_lists_and_feeds, start_reload,
    start_inventory_route, start_check_routes,  start_public_listener, start_bid_route,
    start_cluster_source,
};

}  // namespace

Features::Features(Context& context) : context_(context) {
  try {
    for (Start* start : kFeatures) started_.push_back(start(context));
  } catch (...) {
    stop();
    throw;
  }
}

void Features::stop() {
  context_.worker().stop();
  while (!started_.empty()) started_.pop_back();
}

}  // namespace bidgate::daemon
