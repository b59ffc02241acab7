#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "bidgate/daemon/clock.h"
#include "bidgate/daemon/health.h"
#include "bidgate/daemon/live_cluster.h"
#include "bidgate/daemon/metrics.h"
#include "bidgate/daemon/routes.h"
#include "bidgate/net/loop.h"
#include "bidgate/net/server.h"
#include "bidgate/net/threads.h"

namespace bidgate::config {
struct Config;
}

namespace bidgate::daemon {

// What a feature keeps while the daemon runs. Each has a function
//
//   std::unique_ptr<Feature> start_x(Context& context);
//
// in the list in features.cpp. It may return nothing, and may throw InputError to refuse to start.
// Features start before the loop runs. They are destroyed in reverse order, once the loop and the
// context's worker have stopped, and must stop their own threads then.
class Feature {
 public:
  Feature() = default;
  Feature(const Feature&) = delete;
  Feature& operator=(const Feature&) = delete;
  virtual ~Feature() = default;
};

// Answers an order that waited for a status, and says whether it did. If `may_wait`, one that holds
// still keep out can wait for the next.
using AnswerWaiting = std::function<bool(bool may_wait)>;

// Fetches the provider's status and applies it, then has the order answered on the state thread,
// within a second, whatever happens. `totals` are its reservation_totals(), or zero if it has no
// owner, since the provider has then reserved nothing.
using StatusRefresher = std::function<void(const Resources& totals, AnswerWaiting answer)>;

// What features share. It belongs to the state thread, which runs loop(). Other threads may use
// only loop().post(), clock(), worker() and list_built().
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

  // For the admin's reports. Work that anyone can ask for needs a worker of its own.
  net::Worker& worker() { return worker_; }
  // Answers with what `work` returns or throws, or with a 503 if the worker has too much to do.
  void answer_on_worker(const net::Responder& respond, std::function<net::Response()> work);
  // Likewise, over a copy of the view as it is now.
  void answer_from_view(const net::Responder& respond,
                        std::function<net::Response(const ViewCopy&)> work);

  // Empty while there is no provider to ask.
  const StatusRefresher& status_refresher() const { return status_refresher_; }
  void set_status_refresher(StatusRefresher refresher) { status_refresher_ = std::move(refresher); }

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
  StatusRefresher status_refresher_;
  net::Worker worker_;
};

// Offers a listener's connection counts to /metrics, labelled with its name.
void add_listener_metrics(Metrics& metrics, const std::string& name, const net::Server& server);

}  // namespace bidgate::daemon
