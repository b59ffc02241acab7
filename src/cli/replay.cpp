#include "bidgate/reports/replay.h"

#include <fmt/core.h>

#include "bidgate/cli/history.h"
#include "bidgate/model/input_error.h"
#include "bidgate/text/amounts.h"
#include "replay_orders.h"
#include "report/replay_report.h"
#include "report/support.h"

namespace bidgate::cli {
namespace {

using reports::part_of;

std::optional<double> win_rate_in(const std::string& text) {
  if (text.empty()) return std::nullopt;
  try {
    return static_cast<double>(text::parse_percent(text)) / policy::kMillion;
  } catch (const InputError& error) {
    throw InputError(std::string("--win-rate: ") + error.what());
  }
}

std::string describe_odds(std::string_view kind, const reports::Odds& odds) {
  const std::string lasts =
      odds.lease_lasts ? describe_time(*odds.lease_lasts) : "to the journal's end";
  return fmt::format("{} {:.0f}% (recorded bids: {}), lasting {}", kind, 100 * odds.win_rate,
                     odds.bids, lasts);
}

std::vector<std::string> state_assumptions(const journal::Journal& journal,
                                           const reports::Assumptions& assumed,
                                           const std::optional<config::Config>& other,
                                           const ReplayOptions& options) {
  std::vector<std::string> notes;
  if (other) {
    notes.emplace_back(
        "The same orders come. Those that fitted nowhere never reached the hook, and are missing.");
    notes.emplace_back(
        "A bid that was made wins or loses as it did, unless it is dearer. A lease whose order is "
        "now declined, or finds no room, never runs.");
    notes.emplace_back(
        "A price above the tenant's maximum is no bid. Below that, a bid 10% dearer than under the "
        "recorded rules wins 10% less often, and one at twice the price never does. If that tenant "
        "has paid more for the same order, the rise counts from there. A cheaper bid wins no more "
        "often.");
    notes.push_back(fmt::format(
        "Bids that were never made win at {}: {}; {}; {}.",
        options.win_rate.empty() ? "the whole journal's rate for their kind" : "the rate given",
        describe_odds("CPU-only", assumed.odds[0]), describe_odds("GPU", assumed.odds[1]),
        describe_odds("price probes", assumed.odds[2])));
    notes.emplace_back(
        "One that loses holds its room for holds.ttl, or none if the provider's status has been "
        "ending holds.");
    notes.emplace_back(
        other->webhook
            ? "Where a bid is planned on other nodes, its pods are steered there."
            : "With no webhook in the config, pods go where they went, if there is room.");
    notes.emplace_back("The overcommit, fetched lists and AKT rates are the recorded ones.");
    if (options.sweep) note_sweep(*other->settings, notes);
    if (assumed.leases == 0) {
      notes.emplace_back(options.win_rate.empty()
                             ? "The journal has no lease, so no bid wins. Try --win-rate 30%."
                             : "The journal has no lease, so its own bids win at that rate too.");
    }
  }
  note_yardstick(assumed.yardstick, notes);
  notes.emplace_back(
      "Revenue is what leases paid within this period. Those from earlier bids keep their room and "
      "their price. One whose bid is not in the journal keeps its room, and counts no revenue.");
  if (const std::int64_t lost = journal.orders_lost(assumed.since); lost > 0) {
    notes.push_back(
        fmt::format("{} more orders came while the journal could not be written.", lost));
  }
  return notes;
}

ReplayReport replay(const ReplayOptions& options) {
  if (options.journal.empty() && options.config.empty()) {
    throw InputError("name the config to try with --config, and the journal with --journal");
  }
  const Time since = start_of(options.since);
  const std::optional<double> win_rate = win_rate_in(options.win_rate);
  std::optional<config::Config> other;
  if (!options.config.empty()) other = config::load_config_without_secrets(options.config);
  const journal::Journal journal(options.journal.empty() ? journal_of(options.config)
                                                         : options.journal);

  ProgressLine line("Replaying");
  const journal::Progress progress = line.callback();
  // The first pass decides nothing, and is much the quickest.
  reports::Assumptions assumed =
      reports::assume(journal, since, win_rate, part_of(progress, 0, 100));
  // A sweep of the journal's own rules, which name no URL.
  assumed.every_source = !other;
  if (assumed.orders == 0 && assumed.earlier.leases == 0) {
    throw InputError(options.since.empty()
                         ? journal.path() + " is an empty journal: no orders have been recorded yet"
                         : journal.path() + " has no orders in the last " + options.since);
  }

  const std::size_t passes = options.sweep ? 9 : (other ? 2 : 1);
  ReplayReport report{assumed.since, journal.end(), assumed.orders, options.config};
  report.recorded = reports::what_happened(journal, assumed, part_of(progress, 0, passes));
  if (options.sweep) {
    if (!other) other = config::parse_config(journal.rules(), "/");
    report.sweep = reports::sweep_reserve(journal, assumed, *other,
                                          [&](double part) { progress((1 + 8 * part) / 9); });
    if (!options.config.empty()) {
      report.replayed = other->settings->mode == policy::Mode::Enforce
                            ? report.sweep->steps[report.sweep->current].results
                            : reports::what_if(journal, assumed, *other);
    }
  } else if (other) {
    report.replayed = reports::what_if(journal, assumed, *other, part_of(progress, 1, passes));
  }
  report.assumptions = state_assumptions(journal, assumed, other, options);
  return report;
}

}  // namespace

int run_replay(const ReplayOptions& options) {
  if (!options.orders.empty()) {
    const OrdersReport report = replay_orders(options);
    options.json ? print_json(report) : print_tables(report);
    return 0;
  }
  const ReplayReport report = replay(options);
  options.json ? print_json(report) : print_tables(report);
  return !report.replayed && !report.sweep && report.recorded.differences() > 0 ? 1 : 0;
}

}  // namespace bidgate::cli
