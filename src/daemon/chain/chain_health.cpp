#include "chain_health.h"

#include <fmt/core.h>

#include <array>

#include "bidgate/text/timestamp.h"

namespace bidgate::daemon {
namespace {

struct SymptomRow {
  const char* check;
  const char* label;
  chain::Streak chain::Symptoms::* streak;
  std::int64_t at_least;
  const char* counted;  // Follows "3 times in a row".
  const char* remedy;
};

constexpr auto kSymptomRows = std::to_array<SymptomRow>({
    {"bids_on_chain", "missing_bid", &chain::Symptoms::missing_bids, 1,
     "the hook gave a price and no bid appeared on the chain",
     "See the provider's log. Its wallet may lack the deposit or the fee, or chain.provider may "
     "not be its address"},
    {"bids_asked", "unasked_bid", &chain::Symptoms::unasked_bids, 1,
     "the provider bid without asking bidgate",
     "It may have lost the hook, or the hook may not reach bidgate: run `bidgate doctor`"},
    {"orders_reach_hook", "unexplained", &chain::Symptoms::unexplained, 3,
     "a suitable order did not reach the hook",
     "See whether the provider is running, and its log. If its attributes or audits have changed, "
     "restart it"},
    {"orders_reach_hook", "unaudited", &chain::Symptoms::unaudited, 20,
     "an order did not reach the hook only for lack of an auditor's signature",
     "The provider may have lost its audit: `bidgate demand` names the auditor"},
});

constexpr auto kSymptomChecks = std::to_array<std::pair<std::string_view, const char*>>({
    {"bids_on_chain", "no price lately went without its bid"},
    {"bids_asked", "the provider has not lately bid without asking"},
    {"orders_reach_hook", "no run of suitable orders has missed the hook"},
});

Finding check_symptoms(std::string_view check, const char* healthy, const chain::Symptoms& symptoms,
                       Time now) {
  for (const SymptomRow& row : kSymptomRows) {
    const chain::Streak& streak = symptoms.*row.streak;
    if (row.check != check || !streak.lasts(row.at_least, now)) continue;
    const std::string often =
        streak.length == 1 ? "" : fmt::format(" {} times in a row, last", streak.length);
    return Finding::warn(fmt::format("{}{} at {}. {}", row.counted, often,
                                     text::format_time(streak.last_bad), row.remedy));
  }
  return Finding::ok(healthy);
}

Finding check_follower(const ChainReport& report) {
  const chain::Progress& progress = report.progress;
  const std::string& problem = progress.problem.empty() ? report.store_problem : progress.problem;
  if (!problem.empty()) return Finding::warn(problem + ". Bidding goes on");
  if (!progress.lag.empty()) return Finding::ok(progress.lag);
  return Finding::ok(fmt::format("following {} at block {}", progress.network, progress.height));
}

Finding check_own_leases(const chain::LeaseProgress& leases) {
  if (!leases.problem.empty()) {
    return Finding::warn(leases.problem +
                         ". Earnings and the list of leases may be incomplete. Bidding goes on");
  }
  if (!leases.running) return Finding::ok("the provider's leases have yet to be listed");
  return Finding::ok(
      fmt::format("the provider's running leases on the chain: {}", *leases.running));
}

}  // namespace

void monitor_chain(Context& context, const std::function<const ChainReport*()>& latest) {
  context.health().add("chain", [latest] {
    return latest() == nullptr ? Finding::off() : check_follower(*latest());
  });
  context.health().add("chain_leases", [latest] {
    return latest() == nullptr ? Finding::off() : check_own_leases(latest()->progress.leases);
  });
  for (const auto& row : kSymptomChecks) {
    context.health().add(std::string(row.first), [latest, &row, &context] {
      if (latest() == nullptr) return Finding::off();
      return check_symptoms(row.first, row.second, latest()->progress.symptoms, context.now());
    });
  }

  const auto add = [&](const char* name, const char* help, Metric::Type type, auto read) {
    context.metrics().add({name, help, type, [latest, read] {
                             return latest() == nullptr ? std::vector<Sample>{} : read(*latest());
                           }});
  };
  const auto one = [](std::int64_t chain::Progress::* figure) {
    return [figure](const ChainReport& report) {
      return std::vector<Sample>{{{}, static_cast<double>(report.progress.*figure)}};
    };
  };
  using enum Metric::Type;
  add("bidgate_chain_height", "The last block that was read.", Gauge,
      one(&chain::Progress::height));
  add("bidgate_chain_lag_seconds", "The age of the last block that was read.", Gauge,
      [&context](const ChainReport& report) {
        const Time read = report.progress.block_time;
        if (read == Time{}) return std::vector<Sample>{};
        return std::vector<Sample>{
            {{}, std::chrono::duration<double>(context.now() - read).count()}};
      });
  add("bidgate_chain_leases", "The provider's leases that are running on the chain.", Gauge,
      [](const ChainReport& report) {
        const std::optional<std::int64_t>& running = report.progress.leases.running;
        return running ? std::vector<Sample>{{{}, static_cast<double>(*running)}}
                       : std::vector<Sample>{};
      });
  add("bidgate_chain_events_total", "Market events that were read.", Counter,
      one(&chain::Progress::events));
  add("bidgate_chain_blocks_missed_total", "Blocks that the RPC node no longer had.", Counter,
      one(&chain::Progress::blocks_missed));
  add("bidgate_chain_requests_total", "Requests sent to the RPC node.", Counter,
      [](const ChainReport& report) {
        std::vector<Sample> samples;
        samples.reserve(report.requests.size());
        for (const auto& [kind, sent] : report.requests) {
          samples.push_back({{{"kind", std::string(name_of(kind))}}, static_cast<double>(sent)});
        }
        return samples;
      });
  add("bidgate_chain_symptoms_total", "Calls, bids and orders that lacked their counterpart.",
      Counter, [](const ChainReport& report) {
        std::vector<Sample> samples;
        for (const SymptomRow& row : kSymptomRows) {
          const std::int64_t total = (report.progress.symptoms.*row.streak).total;
          samples.push_back({{{"kind", row.label}}, static_cast<double>(total)});
        }
        return samples;
      });
}

}  // namespace bidgate::daemon
