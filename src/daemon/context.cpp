#include "bidgate/daemon/context.h"

#include <utility>

#include "bidgate/config/config.h"

namespace bidgate::daemon {
namespace {

cluster::Timing timing_of(const config::Config& config) {
  return {.max_staleness = config.cluster.max_staleness, .hold_ttl = config.holds.ttl};
}

}  // namespace

Context::Context(std::shared_ptr<const config::Config> config, Copy copy)
    : copy_(std::move(copy)),
      config_(std::move(config)),
      live_cluster_(clock_, config_->settings, timing_of(*config_)) {}

void Context::set_config(std::shared_ptr<const config::Config> config) {
  config_ = std::move(config);
  live_cluster_.configure(config_->settings, timing_of(*config_));
  config_changed();
}

}  // namespace bidgate::daemon
