// Reads the config at the start, on SIGHUP, and when its file changes.

#include "bidgate/config/reload.h"

#include <fmt/format.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "bidgate/daemon/context.h"
#include "bidgate/daemon/log.h"
#include "first_config.h"

namespace bidgate::daemon {
namespace {

constexpr Duration kPollPeriod = std::chrono::milliseconds(250);

// /health is open to all, and an error among the owners may name a tenant.
std::string without_tenants(const std::string& error) {
  const bool names_one = error.find("owners.") != error.npos || error.find("akash1") != error.npos;
  return names_one ? "the log says what is wrong with an owner's entry" : error;
}

std::string waiting_for(const std::string& path) {
  return fmt::format("waiting for the writer of {} to finish", path);
}

class Reloader final : public Feature {
 public:
  explicit Reloader(Context& context)
      : context_(context), watcher_(context.shared_config()), timer_(context.loop()) {
    context.loop().on_signal(SIGHUP, [this] {
      asked_ = true;
      look();
    });
    timer_.every(kPollPeriod, [this] { look(); });
    context.health().add("config", [this] { return health(); });
    context.metrics().counter("bidgate_config_reloads_total",
                              "Times that the config was read again.", "result",
                              [this] { return ByLabel{{"ok", reloads_}, {"error", refusals_}}; });
    context.metrics().gauge("bidgate_config_last_reload_successful",
                            "0 while the config file is refused, and an older one runs.",
                            [this] { return error_.empty() ? 1 : 0; });
  }

 private:
  void look() {
    if (looking_) return;
    looking_ = worker_.submit([this, asked = std::exchange(asked_, false), now = context_.now()] {
      std::optional<config::Reload> reload = asked ? watcher_.reload_now(now) : watcher_.poll(now);
      context_.loop().post([this, reload = std::move(reload), awaited = watcher_.awaited()] {
        looking_ = false;
        if (std::exchange(awaited_, awaited) != awaited && !awaited.empty()) {
          log::info("{}", health().message);
        }
        if (reload) apply(*reload);
        if (asked_) look();
      });
    });
  }

  void apply(const config::Reload& reload) {
    error_ = reload.error;
    if (!error_.empty()) {
      ++refusals_;
      log::error("the config was refused, and the previous one stays: {}", error_);
      return;
    }
    ++reloads_;
    if (reload.config) context_.set_config(reload.config);
    log::info("config reloaded{}", reload.config ? "" : ", and nothing changes");
    awaiting_restart_ = fmt::to_string(fmt::join(reload.awaiting_restart, ", "));
    if (!awaiting_restart_.empty()) log::warn("{}", health().message);
  }

  Finding health() const {
    if (!awaited_.empty()) {
      return Finding::warn(waiting_for(awaited_) + ", and the previous config still runs");
    }
    if (!error_.empty()) {
      return Finding::warn("the file was refused, and the previous config still runs: " +
                           without_tenants(error_));
    }
    if (awaiting_restart_.empty()) return Finding::ok("the file is in effect");
    return Finding::warn("restart bidgate to apply the change to " + awaiting_restart_);
  }

  Context& context_;
  config::FileWatcher watcher_;  // Only the worker touches it.
  net::Timer timer_;
  bool looking_ = false;
  bool asked_ = false;
  std::string awaited_;
  std::string error_;
  std::string awaiting_restart_;
  double reloads_ = 0;
  double refusals_ = 0;
  net::Worker worker_{"reload", 1, net::Priority::Normal};
};

}  // namespace

config::Config load_first_config(const std::string& path) {
  // Until the loop takes these over. The wait may be long, and has nothing to clean up.
  std::signal(SIGHUP, SIG_IGN);
  std::signal(SIGTERM, [](int) { std::_Exit(0); });
  return config::load_when_written(
      path, [](const std::string& awaited) { log::warn("{}", waiting_for(awaited)); });
}

std::unique_ptr<Feature> start_reload(Context& context) {
  std::error_code ignored;
  if (std::filesystem::is_regular_file(context.config().file, ignored)) {
    return std::make_unique<Reloader>(context);
  }
  context.loop().on_signal(SIGHUP, [] { log::warn("a config from a pipe cannot be read again"); });
  return nullptr;
}

}  // namespace bidgate::daemon
