// GET /health and the probes, and the checks of whether the daemon can bid at all.

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "bidgate/api/health.h"
#include "bidgate/api/troubles.h"
#include "bidgate/config/config.h"
#include "bidgate/daemon/context.h"
#include "bidgate/daemon/log.h"
#include "last_order.h"

namespace bidgate::daemon {
namespace {

using Level = Finding::Level;

// Anyone may ask, and some checks look at every node. Past either, the last answer is repeated.
constexpr std::int64_t kFreshAnswersPerSecond = 50;
constexpr std::int64_t kNodesLookedAtPerSecond = 10'000;

std::string_view name_of(Level level) {
  constexpr std::array kNames{"ok", "warn", "fail"};
  return kNames.at(static_cast<std::size_t>(level));
}

Finding check_mode(policy::Mode mode) {
  if (mode == policy::Mode::Paused) return Finding::fail("paused: every order is declined");
  if (mode == policy::Mode::Observe) return Finding::ok("observe: the rules only record");
  return Finding::ok(std::string(name_of(mode)));
}

class HealthRoutes final : public Feature, private Observer {
 public:
  explicit HealthRoutes(Context& context) : context_(context), timer_(context.loop()) {
    last_order_ = last_order_before_start(context);
    context.live_cluster().observe(*this);
    context.health().add("mode", [this] { return check_mode(mode()); });
    context.health().add("inventory", [this] { return check_inventory(); });
    const auto ok = [](const net::Request&, const net::Responder& respond) {
      respond(net::text_response("ok\n"));
    };
    context.routes().get("/livez", ok);
    context.routes().get("/readyz", ok);
    context.routes().get("/health", [this](const net::Request&, const net::Responder& respond) {
      const std::int64_t nodes = std::ssize(context_.live_cluster().view().nodes);
      if (fresh_answers_ < kFreshAnswersPerSecond &&
          fresh_answers_ * nodes < kNodesLookedAtPerSecond) {
        ++fresh_answers_;
        last_answer_ = report();
      }
      respond(last_answer_);
    });
    timer_.every(std::chrono::seconds(1), [this] {
      fresh_answers_ = 0;
      log_changes();
    });
  }

 private:
  void decided(const Decided& decided) override { last_order_ = decided.now; }

  const policy::Settings& settings() const { return *context_.config().settings; }
  policy::Mode mode() const { return settings().mode; }

  Finding check_inventory() {
    const policy::ClusterView& view = context_.live_cluster().view();
    standstill_.reset();
    if (!view.doubt.empty()) {
      // Observe mode bids without a view.
      return {mode() == policy::Mode::Observe ? Level::Warn : Level::Fail, view.doubt};
    }
    if (const auto standstill = api::standstill_of(view, settings())) {
      standstill_ = standstill->why;
      // A cluster that is sold out needs no mending.
      return {standstill->full ? Level::Ok : Level::Warn, standstill->why};
    }
    return Finding::ok(counted(api::nodes_taking_leases(view, settings()), "node") +
                       " can take leases");
  }

  net::Response report() {
    api::Health health{.mode = mode(),
                       .cluster = context_.config().cluster.snapshot.empty() ? "live" : "snapshot",
                       .last_order = {last_order_}};
    Level worst = Level::Ok;
    for (const auto& [name, finding] : context_.health().run()) {
      if (finding.level == Level::Fail && worst != Level::Fail) {
        health.why_not_bidding = finding.message;
      }
      worst = std::max(worst, finding.level);
      health.checks.push_back(
          {name, name_of(finding.level), finding.level == Level::Ok, finding.message});
    }
    health.status = name_of(worst);
    if (worst != Level::Fail) health.why_not_bidding = standstill_;
    health.bidding = !health.why_not_bidding;
    return net::json_response(api::to_json(health) + '\n', worst == Level::Fail ? 503 : 200);
  }

  void log_changes() {
    constexpr std::array kLogLevels{log::Level::Info, log::Level::Warning, log::Level::Error};
    for (const auto& [name, finding] : context_.health().run()) {
      if (std::exchange(logged_[name], finding.level) == finding.level) continue;
      log::write(
          kLogLevels.at(static_cast<std::size_t>(finding.level)),
          fmt::format("health: {} is {}: {}", name, name_of(finding.level), finding.message));
    }
  }

  Context& context_;
  net::Timer timer_;
  std::optional<Time> last_order_;
  std::map<std::string, Level> logged_;
  std::optional<std::string> standstill_;  // As the checks last found it.
  std::int64_t fresh_answers_ = 0;
  net::Response last_answer_;
};

}  // namespace

std::unique_ptr<Feature> start_health_routes(Context& context) {
  return std::make_unique<HealthRoutes>(context);
}

}  // namespace bidgate::daemon
