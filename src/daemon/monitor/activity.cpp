#include "activity.h"

#include <bitset>
#include <chrono>
#include <string>
#include <utility>

#include "bidgate/config/config.h"

namespace bidgate::daemon {
namespace {

double seconds(Duration duration) {
  return std::chrono::duration<double>(std::max(duration, Duration::zero())).count();
}

// Every series is there from the start, at 0, so that Prometheus sees its first rise.
template <std::size_t Size, typename NameOf>
Metric counters(std::string name, std::string help, const char* label,
                const std::array<std::uint64_t, Size>& counts, NameOf name_at) {
  return {
      std::move(name), std::move(help), Metric::Type::Counter, [&counts, label, name_at] {
        std::vector<Sample> samples;
        samples.reserve(Size);
        for (std::size_t i = 0; i < Size; ++i) {
          samples.push_back({{{label, std::string(name_at(i))}}, static_cast<double>(counts[i])});
        }
        return samples;
      }};
}

Metric source_ages(Context& context) {
  return {"bidgate_source_age_seconds",
          "Time since a source was last known to be current, or else since the start.",
          Metric::Type::Gauge, [&context, started = context.now()] {
            const auto age = [&](const char* source, cluster::Kind kind) {
              const Time fresh =
                  context.live_cluster().cluster().fresh_as_of(kind).value_or(started);
              return Sample{{{"source", source}}, seconds(context.now() - fresh)};
            };
            return std::vector{age("nodes", cluster::Kind::Nodes),
                               age("namespaces", cluster::Kind::Namespaces),
                               age("pods", cluster::Kind::Pods)};
          }};
}

Metric modes(Context& context) {
  return {"bidgate_mode", "1 for the mode in force.", Metric::Type::Gauge, [&context] {
            const auto flag = [&](policy::Mode mode) {
              return Sample{{{"mode", std::string(name_of(mode))}},
                            context.config().settings->mode == mode ? 1.0 : 0.0};
            };
            return std::vector{flag(policy::Mode::Enforce), flag(policy::Mode::Observe),
                               flag(policy::Mode::Paused)};
          }};
}

Metric health_levels(Context& context) {
  return {"bidgate_health_level", "Each check of /health: 0 ok, 1 warn, 2 fail.",
          Metric::Type::Gauge, [&context] {
            std::vector<Sample> samples;
            for (const auto& [name, finding] : context.health().run()) {
              samples.push_back({{{"check", name}}, static_cast<double>(finding.level)});
            }
            return samples;
          }};
}

}  // namespace

Activity::Activity(Context& context) : last_order_(context.now()) {
  static_assert(kOutcomes.size() == static_cast<std::size_t>(cluster::Outcome::Kind::OffPlan) + 1);
  context.live_cluster().observe(*this);

  Metrics& metrics = context.metrics();
  metrics.add(counters("bidgate_decisions_total", "Answers to the hook.", "result", results_,
                       [](std::size_t i) { return kResults[i]; }));
  metrics.add(counters("bidgate_decline_reasons_total", "Orders that failed each rule.", "reason",
                       reasons_,
                       [](std::size_t i) { return name_of(static_cast<policy::ReasonCode>(i)); }));
  metrics.add(counters("bidgate_outcomes_total", "What became of bids, leases and steered pods.",
                       "outcome", outcomes_, [](std::size_t i) { return kOutcomes[i]; }));
  metrics.gauge("bidgate_holds", "Bids that hold room.", [&context] {
    return static_cast<double>(context.live_cluster().cluster().open_holds());
  });
  metrics.gauge("bidgate_last_order_age_seconds",
                "Time since the hook last asked, or else since the start.",
                [this, &context] { return seconds(context.now() - last_order_); });
  metrics.add(source_ages(context));
  metrics.add(modes(context));
  metrics.add(health_levels(context));
}

void Activity::decided(const Decided& decided) {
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

void Activity::outcome(const cluster::Outcome& outcome, Time /*now*/) {
  ++outcomes_[static_cast<std::size_t>(outcome.kind)];
}

}  // namespace bidgate::daemon
