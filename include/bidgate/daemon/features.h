#pragma once

#include <memory>

// Every feature, in the order that they start. One that must see every event comes before the
// cluster's. A row also declares its function, and a function with no declaration does not compile.
#define BIDGATE_FEATURES(ROW) \
  ROW(start_from_saved_state) \
  ROW(start_journal)          \
  ROW(start_ledger)           \
  ROW(start_lease_routes)     \
  ROW(start_observe_route)    \
  ROW(start_demand_route)     \
  ROW(start_market_route)     \
  ROW(start_orders_route)     \
  ROW(start_health_routes)    \
  ROW(start_decisions)        \
  ROW(start_activity)         \
  ROW(start_metrics)          \
  ROW(start_income_checks)    \
  ROW(start_lease_watch)      \
  ROW(start_dashboard)        \
  ROW(start_chain)            \
  ROW(start_provider)         \
  ROW(start_ip_operator)      \
  ROW(start_webhook)          \
  ROW(start_allow_list)       \
  ROW(start_deny_list)        \
  ROW(start_akt_feeds)        \
  ROW(start_view_routes)      \
  ROW(start_public_listener)  \
  ROW(start_bid_route)        \
  ROW(start_cluster_source)

namespace bidgate::daemon {

class Context;

// What a feature keeps while the daemon runs. Its start function may return nothing, and may throw
// InputError to refuse to start. Features start before the loop runs. They are destroyed in reverse
// order, once the loop has stopped, and must stop their own threads then.
class Feature {
 public:
  Feature() = default;
  Feature(const Feature&) = delete;
  Feature& operator=(const Feature&) = delete;
  virtual ~Feature() = default;
};

#define BIDGATE_DECLARE(start) std::unique_ptr<Feature> start(Context& context);
BIDGATE_FEATURES(BIDGATE_DECLARE)
BIDGATE_DECLARE(start_reload)  // Before the rest, as it also runs while a copy waits for its turn.
#undef BIDGATE_DECLARE

}  // namespace bidgate::daemon
