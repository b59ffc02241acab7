#include "replay_orders.h"

#include <fmt/core.h>

#include "bidgate/kube/snapshot.h"
#include "bidgate/model/input_error.h"
#include "bidgate/reports/order_file.h"
#include "bidgate/text/strings.h"
#include "report/support.h"

namespace bidgate::cli {
namespace {

void check_flags(const ReplayOptions& options) {
  if (options.config.empty()) {
    throw InputError("--orders needs --config, for the rules and the cluster.snapshot");
  }
  if (options.config == "-" && options.orders == "-") {
    throw InputError("only one of --config and --orders can be standard input");
  }
  if (!options.journal.empty()) throw InputError("give --orders or a journal, and not both");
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

}  // namespace

OrdersReport replay_orders(const ReplayOptions& options) {
  check_flags(options);
  const config::Config config = config::load_config_without_secrets(options.config);
  const kube::Snapshot snapshot = snapshot_of(config, options.config);
  const policy::GpuReserve yardstick =
      reports::yardstick_for(config.settings->reserve.per_idle_gpu);
  OrdersReport report{.config = options.config};
  if (options.sweep) report.sweep.emplace(*config.settings);

  // Side by side, since the list may be a pipe. The config's own run is a step, or else the last.
  const bool own_is_a_step = report.sweep && config.settings->mode == policy::Mode::Enforce;
  std::vector<reports::OrderRun> runs;
  const auto start_runs = [&] {
    const reports::OrderRun::Options how{report.from, yardstick};
    for (std::size_t at = 0; report.sweep && at < report.sweep->steps.size(); ++at) {
      runs.emplace_back(report.sweep->steps[at].settings, snapshot.events, how);
    }
    if (!own_is_a_step) runs.emplace_back(config.settings, snapshot.events, how);
  };
  const auto take = [&](const reports::ListedOrder& listed) {
    if (runs.empty()) {
      report.from = reports::start_of_list(listed.at);
      start_runs();
    }
    report.to = listed.at;
    if (listed.order.services.empty()) return;
    for (reports::OrderRun& run : runs) run.take(listed);
  };
  ProgressLine line("Replaying");
  reports::read_order_file(options.orders, take, line.callback());

  for (std::size_t at = 0; report.sweep && at < report.sweep->steps.size(); ++at) {
    report.sweep->steps[at].results = runs[at].finish(report.to);
  }
  report.results = own_is_a_step ? report.sweep->steps[report.sweep->current].results
                                 : runs.back().finish(report.to);
  report.assumptions = state_list_assumptions(config, report.from > Duration{});
  if (options.sweep) note_sweep(*config.settings, report.assumptions);
  note_yardstick(yardstick, report.assumptions);
  return report;
}

}  // namespace bidgate::cli
