#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "bidgate/daemon/chain_view.h"
#include "bidgate/daemon/clock.h"
#include "bidgate/daemon/daemon.h"
#include "bidgate/daemon/features.h"
#include "bidgate/daemon/health.h"
#include "bidgate/daemon/live_cluster.h"
#include "bidgate/daemon/metrics.h"
#include "bidgate/daemon/routes.h"
#include "bidgate/kube/turn.h"
#include "bidgate/model/own_leases.h"
#include "bidgate/net/loop.h"
#include "bidgate/net/server.h"

namespace bidgate::config {
struct Config;
}

namespace bidgate::daemon {

// Answers an order that waited for a status, and says whether it did. If `may_wait`, one that holds
// still keep out can wait for the next.
using AnswerWaiting = std::function<bool(bool may_wait)>;

// Fetches the provider's status and applies it, then has the order answered on the state thread,
// within a second, whatever happens. `totals` are its reservation_totals(), or zero if it has no
// owner, since the provider has then reserved nothing.
using WaitForStatus = std::function<void(const Resources& totals, AnswerWaiting answer)>;

// Calls its listeners, in the order that they were added.
template <typename... Args>
class Signal {
 public:
  void listen(std::function<void(Args...)> listener) { listeners_.push_back(std::move(listener)); }
  void operator()(Args... args) const {
    for (const auto& listener : listeners_) listener(args...);
  }

 private:
  std::vector<std::function<void(Args...)>> listeners_;
};

// What the last copy that had the turn to bid left for this one.
struct Handover {
  std::string state;
  std::optional<kube::StandIn> stand_in;
};

// What features share. It belongs to the state thread, which runs loop(). Other threads may use
// only loop().post(), clock() and list_built.
class Context {
 public:
  Context(std::shared_ptr<const config::Config> config, Copy copy);

  net::Loop& loop() { return loop_; }
  const Clock& clock() const { return clock_; }
  Time now() const { return clock_.now(); }
  const Copy& copy() const { return copy_; }
  LiveCluster& live_cluster() { return live_cluster_; }
  // Those of the main listener, which asks for the token on every path under /v1/.
  Routes& routes() { return routes_; }
  Health& health() { return health_; }
  Metrics& metrics() { return metrics_; }

  // Valid until the next reload. Keep shared_config() for longer, or for another thread.
  const config::Config& config() const { return *config_; }
  const std::shared_ptr<const config::Config>& shared_config() const { return config_; }
  void set_config(std::shared_ptr<const config::Config> config);

  // Empty while there is no provider to ask.
  const WaitForStatus& wait_for_status() const { return wait_for_status_; }
  void set_wait_for_status(WaitForStatus wait) { wait_for_status_ = std::move(wait); }

  Handover handover;
  // Why this copy may not bid now, since another may. Empty if it may.
  std::function<std::string()> why_silent = [] { return std::string(); };
  std::function<ChainView()> chain = [] { return ChainView{}; };
  // These two are set at the start, for any thread but this one, and may throw InputError.
  EachLeasePrice lease_prices = [](const auto& /*visit*/) {};
  // The leases whose final payment is not known: the chain is asked about each that has closed.
  std::function<std::vector<OrderId>()> unsettled_leases = [] { return std::vector<OrderId>(); };

  // On the chain's thread. Listeners are added by a feature that comes before the chain's.
  Signal<const OwnLeaseNews&> own_leases_read;
  // After the Cluster has been configured.
  Signal<> config_changed;
  // A finished list, on the thread that built it, before it is posted. Listeners are added at the
  // start, by a feature that comes before the cluster's.
  Signal<const cluster::Event&> list_built;
  // A quick check's decision, which does not pass through the LiveCluster.
  Signal<const Order&, const policy::Decision&> checked;

 private:
  net::Loop loop_;
  Clock clock_;
  Copy copy_;
  std::shared_ptr<const config::Config> config_;
  LiveCluster live_cluster_;
  Routes routes_;
  Health health_;
  Metrics metrics_;
  WaitForStatus wait_for_status_;
};

// Offers a listener's connection counts to /metrics, labelled with its name.
void add_listener_metrics(Metrics& metrics, const std::string& name, const net::Server& server);

}  // namespace bidgate::daemon
