#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "bidgate/daemon/clock.h"
#include "bidgate/daemon/features.h"
#include "bidgate/daemon/health.h"
#include "bidgate/daemon/live_cluster.h"
#include "bidgate/daemon/metrics.h"
#include "bidgate/daemon/routes.h"
#include "bidgate/daemon/view_worker.h"
#include "bidgate/net/loop.h"
#include "bidgate/net/server.h"
#include "bidgate/net/threads.h"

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

// What features share. It belongs to the state thread, which runs loop(). Other threads may use
// only loop().post(), clock() and list_built().
class Context {
 public:
  Context(std::string config_path, std::shared_ptr<const config::Config> config);

  net::Loop& loop() { return loop_; }
  const Clock& clock() const { return clock_; }
  Time now() const { return clock_.now(); }
  LiveCluster& live_cluster() { return live_cluster_; }
  // Those of the main listener, which asks for the token on every path under /v1/.
  Routes& routes() { return routes_; }
  Health& health() { return health_; }
  Metrics& metrics() { return metrics_; }

  const std::string& config_path() const { return config_path_; }
  // Valid until the next reload. Keep shared_config() for longer, or for another thread.
  const config::Config& config() const { return *config_; }
  const std::shared_ptr<const config::Config>& shared_config() const { return config_; }
  // Configures the Cluster, then calls the listeners.
  void set_config(std::shared_ptr<const config::Config> config);
  void on_config(std::function<void(const config::Config& old)> listener);

  // For the admin's quick reports. Slow work, or any that a stranger can ask for, needs a worker of
  // its own. It answers with what `work` returns or throws, or with a 503 if too many are waiting.
  void answer_on_worker(const net::Responder& respond, std::function<net::Response()> work);
  // Likewise, over a copy of the view that is no older than the request.
  void answer_from_view(const net::Responder& respond, ViewWorker::Work work);
  void stop_workers();

  // Empty while there is no provider to ask.
  const WaitForStatus& wait_for_status() const { return wait_for_status_; }
  void set_wait_for_status(WaitForStatus wait) { wait_for_status_ = std::move(wait); }

  // A finished list is shown to these listeners on the thread that built it, before it is posted.
  // They are added at the start, by a feature that comes before the cluster's.
  void on_list_built(std::function<void(const cluster::Event&)> listener);
  void list_built(const cluster::Event& event) const;

  // For the decisions of quick checks, which do not pass through the live_cluster.
  void on_check(std::function<void(const Order&, const policy::Decision&)> listener);
  void checked(const Order& order, const policy::Decision& decision) const;

 private:
  net::Loop loop_;
  Clock clock_;
  std::string config_path_;
  std::shared_ptr<const config::Config> config_;
  std::vector<std::function<void(const config::Config&)>> config_listeners_;
  std::vector<std::function<void(const cluster::Event&)>> list_listeners_;
  std::vector<std::function<void(const Order&, const policy::Decision&)>> check_listeners_;
  LiveCluster live_cluster_;
  Routes routes_;
  Health health_;
  Metrics metrics_;
  WaitForStatus wait_for_status_;
  net::Worker worker_;
  ViewWorker view_worker_;
};

// Offers a listener's connection counts to /metrics, labelled with its name.
void add_listener_metrics(Metrics& metrics, const std::string& name, const net::Server& server);

}  // namespace bidgate::daemon
