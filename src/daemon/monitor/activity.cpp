#include <array>
#include <bitset>
#include <chrono>
#include <cstdint>

#include "bidgate/config/config.h"
#include "bidgate/daemon/context.h"
#include "bidgate/journal/order_table.h"
#include "bidgate/model/input_error.h"
#include "last_order.h"

namespace bidgate::daemon {
namespace {

double seconds(Duration duration) {
  return std::chrono::duration<double>(std::max(duration, Duration::zero())).count();
}

// Every series is there from the start, at 0, so that Prometheus sees its first rise.
auto counts_by(const auto& counts, auto name_at) {
  return [&counts, name_at] {
    ByLabel named;
    for (std::size_t i = 0; i < counts.size(); ++i) named.emplace_back(name_at(i), counts[i]);
    return named;
  };
}

void add_state_metrics(Context& context) {
  Metrics& metrics = context.metrics();
  metrics.gauge(
      "bidgate_source_age_seconds",
      "Time since a source was last known to be current, or else since the start.", "source",
      [&context, started = context.now()] {
        const auto age = [&](cluster::Kind kind) {
          return seconds(context.now() -
                         context.live_cluster().cluster().fresh_as_of(kind).value_or(started));
        };
        return ByLabel{{"nodes", age(cluster::Kind::Nodes)},
                       {"namespaces", age(cluster::Kind::Namespaces)},
                       {"pods", age(cluster::Kind::Pods)}};
      });
  metrics.gauge("bidgate_mode", "1 for the mode in force.", "mode", [&context] {
    ByLabel flags;
    for (const auto mode : {policy::Mode::Enforce, policy::Mode::Observe, policy::Mode::Paused}) {
      flags.emplace_back(name_of(mode), context.config().settings->mode == mode ? 1 : 0);
    }
    return flags;
  });
  metrics.gauge("bidgate_health_level", "Each check of /health: 0 ok, 1 warn, 2 fail.", "check",
                [&context] {
                  ByLabel levels;
                  for (const auto& [name, finding] : context.health().run()) {
                    levels.emplace_back(name, static_cast<double>(finding.level));
                  }
                  return levels;
                });
}

// Counts decisions and what became of them, and offers the counts as metrics. A bid costs it a few
// increments.
class Activity final : public Feature, private Observer {
 public:
  explicit Activity(Context& context)
      : last_order_(last_order_before_start(context).value_or(context.now())) {
    static_assert(kOutcomes.size() ==
                  static_cast<std::size_t>(cluster::Outcome::Kind::OffPlan) + 1);
    context.live_cluster().observe(*this);

    Metrics& metrics = context.metrics();
    metrics.counter("bidgate_decisions_total", "Answers to the hook.", "result",
                    counts_by(results_, [](std::size_t i) { return kResults[i]; }));
    metrics.counter("bidgate_decline_reasons_total", "Orders that failed each rule.", "reason",
                    counts_by(reasons_, [](std::size_t i) {
                      return name_of(static_cast<policy::ReasonCode>(i));
                    }));
    metrics.counter("bidgate_outcomes_total", "What became of bids, leases and steered pods.",
                    "outcome", counts_by(outcomes_, [](std::size_t i) { return kOutcomes[i]; }));
    metrics.gauge("bidgate_holds", "Bids that hold room.", [&context] {
      return static_cast<double>(context.live_cluster().cluster().open_holds());
    });
    metrics.gauge("bidgate_last_order_age_seconds",
                  "Time since the hook last asked, or else since the start.",
                  [this, &context] { return seconds(context.now() - last_order_); });
    add_state_metrics(context);
  }

 private:
  void decided(const Decided& decided) override {
    const policy::Decision& decision = decided.bid.decision;
    const Result if_bid = decision.reasons.empty() ? kBid : kWouldDecline;
    ++results_[decision.bid ? if_bid : kDecline];
    last_order_ = decided.now;

    // An order can fail one rule in several ways, and counts once.
    std::bitset<policy::kReasonCodes> counted;
    for (const policy::Reason& reason : decision.reasons) {
      const auto code = static_cast<std::size_t>(reason.code);
      if (!counted[code]) ++reasons_[code];
      counted.set(code);
    }
  }

  void outcome(const cluster::Outcome& outcome, Time /*now*/) override {
    ++outcomes_[static_cast<std::size_t>(outcome.kind)];
  }

  enum Result : std::uint8_t { kBid, kDecline, kWouldDecline };
  static constexpr std::array kResults{"bid", "decline", "would_decline"};
  // In the order of cluster::Outcome::Kind.
  static constexpr std::array kOutcomes{"won",           "lost",        "expired", "evicted",
                                        "foreign_lease", "lease_ended", "on_plan", "off_plan"};

  std::array<std::uint64_t, kResults.size()> results_{};
  std::array<std::uint64_t, policy::kReasonCodes> reasons_{};
  std::array<std::uint64_t, kOutcomes.size()> outcomes_{};
  Time last_order_;
};

}  // namespace

std::optional<Time> last_order_before_start(const Context& context) try {
  if (!context.config().journal) return std::nullopt;
  const auto newest = journal::OrderTable(context.config().journal->path).newest();
  // The clock may have been set back.
  return newest ? std::optional(std::min(newest->time, context.now())) : std::nullopt;
} catch (const InputError&) {
  return std::nullopt;  // A first start, or a fault that the journal's health check tells of.
}

std::unique_ptr<Feature> start_activity(Context& context) {
  return std::make_unique<Activity>(context);
}

}  // namespace bidgate::daemon
