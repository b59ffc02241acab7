#include "bidgate/daemon/context.h"

#include <utility>

#include "bidgate/config/config.h"

namespace bidgate::daemon {
namespace {

constexpr std::size_t kMaxQueuedReports = 64;

cluster::Timing timing_of(const config::Config& config) {
  return {.max_staleness = config.cluster.max_staleness, .hold_ttl = config.holds.ttl};
}

}  // namespace

Context::Context(std::string config_path, std::shared_ptr<const config::Config> config)
    : config_path_(std::move(config_path)),
      config_(std::move(config)),
      live_cluster_(clock_, config_->settings, timing_of(*config_)),
      worker_("reports", kMaxQueuedReports),
      view_worker_("view-reports", loop_, loop_, live_cluster_) {}

void Context::set_config(std::shared_ptr<const config::Config> config) {
  const auto old = std::exchange(config_, std::move(config));
  live_cluster_.configure(config_->settings, timing_of(*config_));
  for (const auto& listener : config_listeners_) listener(*old);
}

void Context::on_config(std::function<void(const config::Config&)> listener) {
  config_listeners_.push_back(std::move(listener));
}

void Context::answer_on_worker(const net::Responder& respond, std::function<net::Response()> work) {
  if (!worker_.submit(
          [respond, work = std::move(work)] { respond(net::answer_or_problem(work)); })) {
    respond(net::retry_later(503, "too many reports are waiting"));
  }
}

void Context::answer_from_view(const net::Responder& respond, ViewWorker::Work work) {
  view_worker_.answer({}, respond, std::move(work));
}

void Context::stop_workers() {
  worker_.stop();
  view_worker_.stop();
}

void Context::on_list_built(std::function<void(const cluster::Event&)> listener) {
  list_listeners_.push_back(std::move(listener));
}

void Context::list_built(const cluster::Event& event) const {
  for (const auto& listener : list_listeners_) listener(event);
}

void Context::on_check(std::function<void(const Order&, const policy::Decision&)> listener) {
  check_listeners_.push_back(std::move(listener));
}

void Context::checked(const Order& order, const policy::Decision& decision) const {
  for (const auto& listener : check_listeners_) listener(order, decision);
}

}  // namespace bidgate::daemon
