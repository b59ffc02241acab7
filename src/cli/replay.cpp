#include "bidgate/reports/replay.h"

#include <fmt/core.h>

#include <filesystem>

#include "bidgate/kube/snapshot.h"
#include "bidgate/reports/order_file.h"
#include "bidgate/text/amounts.h"
#include "bidgate/text/strings.h"
#include "flags.h"
#include "fleet/journal_copy.h"
#include "fleet/own_daemon.h"
#include "report/journal_input.h"
#include "report/output.h"
#include "report/replay_tables.h"

namespace bidgate::cli {
namespace {

struct ReplayOptions {
  std::string journal;
  std::string orders;  // A list to run in place of a journal.
  std::string config;  // The one to try.
  ProviderOptions daemon;
  std::string since;
  std::string win_rate;
  bool sweep = false;
  bool json = false;
};

using reports::part_of;

api::Results results_of_orders(const reports::Results& run) {
  const auto level = [](const reports::Level& of) { return api::Level{{of.mean}, {of.at_end}}; };
  return {.bids = run.bids,
          .gpu_bids = run.gpu_bids,
          .declined = {run.orders - run.bids},
          .declines = run.declines,
          .leases = run.leases,
          .gpu_leases = run.gpu_leases,
          .gpus_leased = level(run.gpus_leased),
          .gpus_stranded = level(run.gpus_stranded),
          .cpus_leased = level(run.cpus_leased),
          .revenue_usd = {run.revenue_usd, 6},
          .gpu_revenue_usd = {run.gpu_revenue_usd, 6},
          .cpu_only_revenue_usd = {run.revenue_usd - run.gpu_revenue_usd, 6},
          .usd_per_month_at_end = {run.usd_per_month}};
}

api::Results results_of_journal(const reports::Results& run) {
  api::Results results = results_of_orders(run);
  results.of_journal = api::JournalResults{
      run.earlier_leases,
      run.assumed_leases,
      run.outbid_leases,
      {run.differences(), run.newly_bid, run.newly_declined, run.repriced, run.otherwise_changed}};
  return results;
}

std::vector<api::SweepStep> steps_of(const reports::Sweep& sweep,
                                     api::Results (*results_of)(const reports::Results&)) {
  std::vector<api::SweepStep> steps;
  steps.reserve(sweep.steps.size());
  for (const reports::Sweep::Step& step : sweep.steps) {
    steps.push_back({.cpu_millis = step.reserve().each.cpu_millis,
                     .memory_bytes = step.reserve().each.memory_bytes,
                     .has_amounts = {step.reserve().has_amounts()},
                     .adaptive = step.reserve().adaptive,
                     .current = steps.size() == sweep.current,
                     .recommended = steps.size() == sweep.recommended(),
                     .results = results_of(step.results)});
  }
  return steps;
}

double seconds(Duration time) {
  return std::chrono::duration<double>(time).count();
}

void note_sweep(const policy::Settings& own, std::vector<std::string>& notes) {
  if (own.mode != policy::Mode::Enforce) notes.emplace_back("The sweep runs in enforce mode.");
  if (own.reserve.per_idle_gpu.adaptive) {
    notes.emplace_back(
        "The sweep chooses in hindsight. An adaptive reserve also keeps room for GPU orders that "
        "come after this period, and gets no credit for that.");
  }
}

void note_yardstick(const policy::GpuReserve& yardstick, std::vector<std::string>& notes) {
  std::string needed;
  for (const Resource resource : kAllResources) {
    const std::int64_t amount = yardstick.each[resource];
    if (amount > 0) needed += (needed.empty() ? "" : " or ") + describe(resource, amount);
  }
  notes.push_back("An idle GPU is stranded if its node lacks " + needed + " for it.");
}

std::optional<double> win_rate_in(const std::string& text) {
  if (text.empty()) return std::nullopt;
  return static_cast<double>(parse_flag("--win-rate", text, text::parse_percent)) /
         policy::kMillion;
}

std::string describe_odds(std::string_view kind, const reports::Odds& odds) {
  const std::string lasts =
      odds.lease_lasts ? describe_seconds(seconds(*odds.lease_lasts)) : "to the journal's end";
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
        describe_odds("CPU-only", assumed.odds[reports::CpuOnlyOrder]),
        describe_odds("GPU", assumed.odds[reports::GpuOrder]),
        describe_odds("price probes", assumed.odds[reports::PriceProbe])));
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

std::unique_ptr<journal::Journal> open_journal(const ReplayOptions& options,
                                               const std::optional<config::Config>& other) {
  const std::string tried = other && other->journal ? other->journal->path : "";
  const std::string path = find_journal(options.daemon, options.journal, tried);
  if (!path.empty()) return std::make_unique<journal::Journal>(path);
  Provider daemon = find_daemon(options.daemon);
  if (other && daemon.token.empty()) add_token_of(other->server, daemon);
  try {
    return fetch_journal(daemon, timeout_of(options.daemon));
  } catch (const InputError& error) {
    if (!options.daemon.urls.empty()) throw;
    throw InputError(
        fmt::format("{}. Name the journal with --journal, or its daemon with --url", error.what()));
  }
}

api::JournalReplay replay_journal(const ReplayOptions& options) {
  const Time since = start_of(options.since);
  const std::optional<double> win_rate = win_rate_in(options.win_rate);
  std::optional<config::Config> other;
  if (!options.config.empty()) other = config::load_config_without_secrets(options.config);
  const std::unique_ptr<journal::Journal> opened = open_journal(options, other);
  const journal::Journal& journal = *opened;

  ProgressLine line("Replaying");
  const journal::Progress progress = line.callback();
  // The first pass decides nothing, and is much the quickest.
  reports::Assumptions assumed =
      reports::assume(journal, since, win_rate, part_of(progress, 0, 100));
  // A sweep of the journal's own rules, which name no URL.
  assumed.every_source = !other;
  if (assumed.orders == 0 && assumed.earlier.leases == 0) {
    // A daemon's copy has gone by now.
    const std::string name =
        std::filesystem::exists(journal.path()) ? journal.path() : "the daemon's file";
    throw InputError(options.since.empty()
                         ? name + " is an empty journal: no orders have been recorded yet"
                         : name + " has no orders in the last " + options.since);
  }

  const std::size_t passes = options.sweep ? 9 : (other ? 2 : 1);
  api::JournalReplay report{assumed.since, journal.end(), assumed.orders};
  report.recorded =
      results_of_journal(reports::what_happened(journal, assumed, part_of(progress, 0, passes)));
  if (options.sweep) {
    if (!other) other = config::parse_config(journal.rules(), "/");
    const reports::Sweep sweep = reports::sweep_reserve(
        journal, assumed, *other, [&](double part) { progress((1 + 8 * part) / 9); });
    report.sweep = steps_of(sweep, results_of_journal);
    if (!options.config.empty()) {
      report.replayed = results_of_journal(other->settings->mode == policy::Mode::Enforce
                                               ? sweep.steps[sweep.current].results
                                               : reports::what_if(journal, assumed, *other));
    }
  } else if (other) {
    report.replayed = results_of_journal(
        reports::what_if(journal, assumed, *other, part_of(progress, 1, passes)));
  }
  report.assumptions = state_assumptions(journal, assumed, other, options);
  return report;
}

void check_flags(const ReplayOptions& options) {
  if (options.config.empty()) {
    throw InputError("--orders needs --config, for the rules and the cluster.snapshot");
  }
  if (options.config == "-" && options.orders == "-") {
    throw InputError("only one of --config and --orders can be standard input");
  }
  if (!options.journal.empty() || !options.daemon.urls.empty()) {
    throw InputError("give --orders or a journal, and not both");
  }
  if (!options.since.empty()) {
    throw InputError("--since is for a journal: with --orders, the whole list runs");
  }
  if (!options.win_rate.empty()) {
    throw InputError(R"(--win-rate is for a journal: with --orders, "lasts": 0 loses a bid)");
  }
}

kube::Snapshot snapshot_of(const config::Config& config, const std::string& file) {
  if (config.cluster.snapshot.empty()) {
    throw InputError(text::printable(file) +
                     " has no cluster.snapshot, which --orders runs on. Make one with "
                     "`kubectl get nodes,namespaces,pods -A -o json`");
  }
  kube::Snapshot snapshot = kube::read_snapshot(config.cluster.snapshot);
  for (const std::string& warning : snapshot.warnings) {
    fmt::print(stderr, "bidgate: {}\n", text::printable(warning));
  }
  return snapshot;
}

std::vector<std::string> state_list_assumptions(const config::Config& config, bool unix_times) {
  std::vector<std::string> notes{
      R"(A bid wins at once and runs where it was planned, or loses at once if "lasts" is 0.)",
      "The snapshot's pods keep their room throughout. Its leases count in the GPUs and CPU "
      "leased, and not in the revenue, since their prices are unknown.",
      "Persistent storage and IPs never run out, and nothing is reserved for them."};
  if (unix_times) notes.emplace_back("The times are Unix seconds: the run starts at the first.");
  if (config.settings->mode == policy::Mode::Observe) {
    notes.emplace_back("In observe mode, a bid that breaks a rule runs too, if it fits.");
  }
  if (!config.owner_lists.allow_url.empty() || !config.owner_lists.deny_url.empty()) {
    notes.emplace_back("Owner lists are not fetched. Only the addresses in the config count.");
  }
  if (!config.akt.feeds.empty()) {
    notes.emplace_back(config.settings->pricing.akt_usd
                           ? "AKT feeds are not fetched, so the config's fixed rate counts."
                           : "AKT feeds are not fetched, so orders in uakt are declined.");
  }
  return notes;
}

// It reads the config, its snapshot and the list, and nothing else.
api::OrdersReplay replay_orders(const ReplayOptions& options) {
  check_flags(options);
  const config::Config config = config::load_config_without_secrets(options.config);
  const kube::Snapshot snapshot = snapshot_of(config, options.config);
  const policy::GpuReserve yardstick =
      reports::yardstick_for(config.settings->reserve.per_idle_gpu);
  Duration from{};
  Duration to{};
  std::optional<reports::Sweep> sweep;
  if (options.sweep) sweep.emplace(*config.settings);

  // Side by side, since the list may be a pipe. The config's own run is a step, or else the last.
  const bool own_is_a_step = sweep && config.settings->mode == policy::Mode::Enforce;
  std::vector<reports::OrderRun> runs;
  const auto start_runs = [&] {
    const reports::OrderRun::Options how{from, yardstick};
    for (std::size_t at = 0; sweep && at < sweep->steps.size(); ++at) {
      runs.emplace_back(sweep->steps[at].settings, snapshot.events, how);
    }
    if (!own_is_a_step) runs.emplace_back(config.settings, snapshot.events, how);
  };
  const auto take = [&](const reports::ListedOrder& listed) {
    if (runs.empty()) {
      from = reports::start_of_list(listed.at);
      start_runs();
    }
    to = listed.at;
    if (listed.order.services.empty()) return;
    for (reports::OrderRun& run : runs) run.take(listed);
  };
  ProgressLine line("Replaying");
  reports::read_order_file(options.orders, take, line.callback());

  for (std::size_t at = 0; sweep && at < sweep->steps.size(); ++at) {
    sweep->steps[at].results = runs[at].finish(to);
  }
  const reports::Results own =
      own_is_a_step ? sweep->steps[sweep->current].results : runs.back().finish(to);
  api::OrdersReplay report{seconds(to - from), own.orders, results_of_orders(own)};
  if (sweep) report.sweep = steps_of(*sweep, results_of_orders);
  report.assumptions = state_list_assumptions(config, from > Duration{});
  if (options.sweep) note_sweep(*config.settings, report.assumptions);
  note_yardstick(yardstick, report.assumptions);
  return report;
}

// 1 if, with no config to try, a recorded decision does not come out the same.
int run_replay(const ReplayOptions& options) {
  if (!options.orders.empty()) {
    const api::OrdersReplay report = replay_orders(options);
    options.json ? print_json(report) : print_tables(report, options.config);
    return 0;
  }
  const api::JournalReplay report = replay_journal(options);
  options.json ? print_json(report) : print_tables(report, options.config);
  const bool tried_others = report.replayed || report.sweep;
  return !tried_others && report.recorded.of_journal->differences.total > 0 ? 1 : 0;
}

}  // namespace

void add_replay(Commands& commands) {
  auto [command, options] =
      commands.add("replay", "What another config would have done", run_replay);
  command.add_option("-c,--config", options.config, "The config to try");
  command.add_option("journal,--journal", options.journal, "The journal, if not the config's");
  command.add_option("--url", options.daemon.urls, "Replay this daemon's journal instead")
      ->allow_extra_args(false);
  add_token_options(command, options.daemon);
  command
      .add_option("--orders", options.orders,
                  "Run these JSON lines on the config's snapshot instead, or - for standard input")
      ->check([](const std::string& path) { return path.empty() ? "needs a file" : ""; });
  command.add_flag("--sweep-reserve,--sweep", options.sweep,
                   "Try other GPU reserves, and recommend one");
  command.add_option("--win-rate", options.win_rate,
                     "How often bids that were never made would win, such as 30%");
  add_journal_options(command, options.since, options.json);
}

}  // namespace bidgate::cli
