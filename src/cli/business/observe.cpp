#include "bidgate/reports/observe.h"

#include <fmt/format.h>

#include "bidgate/net/url.h"
#include "bidgate/text/field.h"
#include "flags.h"
#include "fleet/own_daemon.h"
#include "report/journal_input.h"
#include "report/output.h"

namespace bidgate::cli {
namespace {

struct ObserveOptions {
  ProviderOptions daemon{.timeout = "2m"};
  std::string journal, since;
  bool json = false;
};

int exit_code_of(const api::Observed& report) {
  if (report.verdict == "not_observed") return 2;
  return report.verdict == "safe" || report.verdict == "worth_it" ? 0 : 1;
}

void print_takings(const api::Observed& report) {
  Table table({"", figures("BIDS"), figures("WON"), figures("PAID USD"), figures("STILL RUN"),
               figures("USD A MONTH")});
  const auto add = [&](Cell name, const api::Takings& takings) {
    table.add({std::move(name), takings.orders, takings.won, takings.paid_usd.str(),
               takings.running, takings.usd_per_month.str()});
  };
  add("All", report.bids);
  add({"Enforcing would decline", Colour::Bold}, report.flagged);
  for (const api::FlaggedBy& reason : report.reasons) add("  " + reason.code, reason.takings);
  print_line();
  table.print();
}

void print_flagged_leases(const api::Observed& report) {
  Table table({"OWNER", "DSEQ", "ASKED FOR", "STARTED", "ENDED", figures("USD A MONTH"),
               figures("PAID USD"), "REASONS"});
  for (const api::FlaggedLease& lease : report.leases) {
    table.add({lease.owner, lease.dseq.value_or("-"), lease.asked_for,
               short_time(lease.started).substr(0, 16),
               lease.ended ? short_time(*lease.ended).substr(0, 16) : "-",
               lease.usd_per_month.str(), (lease.estimated ? "~" : "") + lease.paid_usd.str(),
               fmt::to_string(fmt::join(lease.codes, ", "))});
  }
  print_line();
  print_line({"Leases that enforcing would have lost", Colour::Bold});
  table.print();
  if (report.leases_omitted > 0) {
    print_line(fmt::format("And {} more, which paid less.", report.leases_omitted));
  }
}

void print_protected(const api::Protected& harm) {
  print_line();
  print_line({"What it would have protected", Colour::Bold});
  print_line(fmt::format(
      "Leases that stranded GPUs: {}. GPUs stranded at once: up to {}. GPU-hours: {:.1f}.",
      harm.stranding_leases, harm.most_gpus_stranded, harm.gpu_hours.value));
  if (harm.stranding_leases > 0) {
    print_line(fmt::format(
        "Their worth: likely ${}, and at most ${}. GPU orders that they kept out: {}.",
        harm.likely_worth_usd.str(), harm.gpu_worth_usd.str(), harm.gpu_orders_blocked));
  }
  print_line(
      fmt::format("Leases that did not fit: {}, which paid ${}. Of those, left without a node: {}.",
                  harm.unfit_leases, harm.unfit_paid_usd.str(), harm.leases_without_node));
}

void print_observed(const api::Observed& report) {
  for (const std::string& line : bullet_lines({report.summary})) {
    print_line({line.substr(2), Colour::Bold});
  }
  if (report.orders == 0) return;
  print_line();
  print_line(fmt::format("From {} to {} UTC: {} in {:.1f} hours of observe mode.",
                         short_time(report.from), short_time(report.to),
                         counted(report.orders, "order"), report.observed_hours.value));
  print_takings(report);
  if (report.flagged.won > 0) {
    print_flagged_leases(report);
    print_protected(report.protects);
  }
  if (!report.notes.empty()) print_line();
  print_notes(report.notes);
}

int run_observe(const ObserveOptions& options) {
  const Time since = start_of(options.since);
  const ProviderOptions& daemon = options.daemon;
  const bool by_config = options.journal.empty() && daemon.urls.empty() && !daemon.config.empty();
  const std::string path =
      by_config ? journal_of(daemon.config) : find_journal(daemon, options.journal);
  api::Observed report;
  if (path.empty()) {
    const std::string query =
        options.since.empty() ? "" : "?since=" + net::percent_encode(options.since);
    const text::Value answer = ask_daemon(daemon, {"/v1/observe" + query, "verdict"});
    report = api::from_json<api::Observed>(text::Field(answer));
    if (options.json) print_json(answer);
  } else {
    report = reports::report_observed(journal::Journal(path), since,
                                      ProgressLine("Reading the journal").callback());
    if (options.json) print_json(report);
  }
  if (!options.json) print_observed(report);
  return exit_code_of(report);
}

}  // namespace

void add_observe(Commands& commands) {
  auto [command, options] = commands.add(
      "observe", "Is it safe to enforce? What that would have cost and protected", run_observe);
  command.add_option("journal,--journal", options.journal, "The journal's file");
  command.add_option("--url", options.daemon.urls, "Ask this daemon instead");
  add_access_options(command, options.daemon);
  command.get_option("--config")->description("Read the journal that this config names");
  add_journal_options(command, options.since, options.json);
}

}  // namespace bidgate::cli
