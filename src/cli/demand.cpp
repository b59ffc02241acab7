#include "bidgate/reports/demand.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "bidgate/net/url.h"
#include "bidgate/reports/missed.h"
#include "bidgate/text/field.h"
#include "flags.h"
#include "fleet/own_daemon.h"
#include "report/journal_input.h"
#include "report/output.h"

namespace bidgate::cli {
namespace {

struct DemandOptions {
  std::string journal;
  ProviderOptions daemon;
  std::string since;
  bool json = false;
  bool orders = false;
};

constexpr double kBarWidth = 24;
constexpr std::size_t kTrendWidth = 48;

double share(std::int64_t part, std::int64_t whole) {
  return static_cast<double>(part) / std::max(static_cast<double>(whole), 1.0);
}

std::string percent(double part) {
  return fmt::format("{:.0f}%", 100 * part);
}

// Anything above zero shows.
std::size_t bar_length(double part) {
  return static_cast<std::size_t>(std::ceil(std::clamp(part, 0.0, 1.0) * kBarWidth));
}

template <typename Row>
void print_counts(const std::string& title, const std::vector<Row>& rows,
                  std::string Row::* label) {
  if (rows.empty()) return;
  std::int64_t most = 0;
  for (const Row& row : rows) most = std::max(most, row.counts.asked);
  Table table({title, figures("ASKED"), figures("LEASED"), figures("DECLINED CHECKS"), ""});
  for (const Row& row : rows) {
    const api::Counts& counts = row.counts;
    const std::size_t asked = bar_length(share(counts.asked, most));
    const std::size_t leased = std::min(asked, bar_length(share(counts.leased, most)));
    table.add({row.*label, counts.asked, counts.leased, counts.declined_checks,
               Cell(std::string(leased, '#'), Colour::Green)
                   .append(std::string(asked - leased, '.'), Colour::Blue)});
  }
  print_line();
  table.print();
}

void print_win_rates(const api::WinRates& group) {
  const std::string unit = group.gpu_model ? "GPU (" + *group.gpu_model + ")" : "CPU, no GPU";
  Table table({"USD a month per " + unit, figures("BIDS"), figures("WON"), figures("RATE"), ""});
  for (const auto& [up_to, bids, won] : group.prices) {
    const Cell bar(std::string(bar_length(share(won, bids)), '#'), Colour::Green);
    table.add({"<=" + up_to.str(), bids, won, percent(share(won, bids)), bar});
  }
  print_line();
  table.print();
}

void print_use(const std::vector<api::SizeUse>& sizes) {
  constexpr std::array kNames{"CPU", "memory", "GPUs"};
  const auto listed = [](const api::MeanAmounts& mean) {
    return std::array{static_cast<double>(mean.cpu_millis), static_cast<double>(mean.memory_bytes),
                      mean.gpus};
  };
  if (sizes.empty()) return;
  Table table({"Node size", figures("NODES"), "REQUESTED", figures("MEAN"), figures("PEAK"),
               figures("LAST"), "OVER TIME, IN TENTHS"});
  for (const auto& [name, points] : sizes) {
    bool first = true;
    for (std::size_t resource = 0; resource < kNames.size(); ++resource) {
      double sum = 0;
      double peak = 0;
      double last = 0;
      std::string trend;
      for (const api::UsePoint& point : points) {
        const double whole = listed(point.allocatable)[resource];
        if (whole == 0) continue;
        last = listed(point.requested)[resource] / whole;
        sum += last;
        peak = std::max(peak, last);
        trend += "0123456789#"[static_cast<std::size_t>(std::min(last, 1.0) * 10)];
      }
      if (trend.empty()) continue;
      table.add({first ? name : "", first ? points.back().nodes : Cell(), kNames[resource],
                 percent(sum / static_cast<double>(trend.size())), percent(peak), percent(last),
                 trend.substr(0, kTrendWidth)});
      first = false;
    }
  }
  print_line();
  table.print();
}

void print_missed(const api::Missed& missed) {
  if (missed.network_orders == 0)
    return print_line("No order of the chain is known in this period.");
  print_line({fmt::format("Missed demand, from {} to {} UTC", short_time(missed.from),
                          short_time(missed.to)),
              Colour::Bold});
  print_line(fmt::format("Orders on the network: {}. Never reached the hook: {}.",
                         missed.network_orders, missed.orders));
  if (missed.not_running + missed.not_checked > 0) {
    print_line(fmt::format("Also posted while bidgate was not answering: {}. Not checked: {}.",
                           missed.not_running, missed.not_checked));
  }
  if (missed.groups.empty()) return;
  Table table(
      {figures("USD A MONTH"), figures("ORDERS"), figures("LEASED"), figures("OWNERS"), "REMEDY"});
  for (const api::MissedGroup& group : missed.groups) {
    table.add({group.usd_per_month.str(), group.orders, group.leased, group.owners, group.remedy});
  }
  print_line();
  table.print();
  print_line();
  print_notes(missed.notes);
}

bool has_calls(const api::Demand& demand) {
  return demand.orders + demand.declined_checks > 0;
}

void print_calls(const api::Demand& demand) {
  print_line({fmt::format("From {} to {} UTC", short_time(demand.from), short_time(demand.to)),
              Colour::Bold});
  print_line(fmt::format(
      "Orders: {}. Bids: {}. Declined: {}. Leases: {}. Declined public checks: {}.", demand.orders,
      demand.bids, demand.declined, demand.leases, demand.declined_checks));
  for (const api::Histogram& histogram : demand.histograms) {
    print_counts(histogram.title, histogram.buckets, &api::Bucket::label);
  }
  print_counts("Declines by reason", demand.declines, &api::Declines::code);
  for (const api::WinRates& group : demand.win_rates) print_win_rates(group);
  print_use(demand.node_sizes);
  print_line();
  print_notes({"Histograms count replicas. In their bars, # is what was leased."});
}

void print_demand(const api::Demand& demand) {
  if (demand.missed) {
    print_missed(*demand.missed);
    print_line();
  }
  if (has_calls(demand)) print_calls(demand);
  print_notes(demand.notes);
}

// Empty if the daemon must be asked.
std::string journal_for(const DemandOptions& options) {
  const std::string& file = options.daemon.config;
  if (!options.journal.empty() || !options.daemon.urls.empty() || file.empty()) {
    return find_journal(options.daemon, options.journal);
  }
  // With no journal, the chain's orders are in the daemon's memory. Stdin can be read only once.
  if (file != "-") {
    const config::Config config = config::load_config_without_secrets(file);
    if (config.chain && !config.journal) return "";
  }
  return journal_of(file);
}

std::string since_query(const DemandOptions& options) {
  return options.since.empty() ? "" : "?since=" + net::percent_encode(options.since);
}

api::Demand read_demand_from(const std::string& path, Time since) {
  ProgressLine progress("Reading the journal");
  const journal::Journal journal(path);
  api::Demand demand = reports::report_demand(journal, since, progress.callback());
  if (const auto stories = stories_beside(path, demand.notes)) {
    const config::Config rules = config::parse_config(journal.rules(), "/");
    reports::add_missed(demand, *stories, since, rules.settings->pricing.blocks_per_month,
                        progress.callback());
  }
  return demand;
}

void print_missed_orders(const DemandOptions& options, const std::string& path, Time since) {
  const auto stories = journal::StoryStore::for_reading(journal::stories_path(path));
  if (!path.empty() && !stories) {
    throw InputError("there is no " + journal::stories_path(path) +
                     ": to follow the chain, set chain.rpc_url and chain.provider");
  }
  api::MissedPage page;
  do {
    if (stories) {
      page = reports::list_missed(*stories, page.next ? reports::start_of_page(*page.next) : since);
    } else {
      const std::string query =
          page.next ? "?page=" + net::percent_encode(*page.next) : since_query(options);
      const text::Value answer = ask_daemon(options.daemon, {"/v1/missed" + query, "lines"});
      page = api::from_json<api::MissedPage>(text::Field(answer));
    }
    for (const api::Json& line : page.lines) fmt::print("{}\n", line.text);
  } while (page.next);
  if (page.lines.empty()) {
    throw InputError("no block of the chain has been read yet: see `chain` in /health");
  }
}

int run_demand(const DemandOptions& options) {
  const Time since = start_of(options.since);
  const std::string path = journal_for(options);
  if (options.orders) {
    print_missed_orders(options, path, since);
    return 0;
  }
  text::Value answer;
  if (path.empty()) {
    answer = ask_daemon(options.daemon, {"/v1/demand" + since_query(options), "histograms"});
  }
  const api::Demand demand = path.empty() ? api::from_json<api::Demand>(text::Field(answer))
                                          : read_demand_from(path, since);
  if (!has_calls(demand) && !demand.missed) {
    throw InputError(options.since.empty()
                         ? "the journal is empty: no orders have been recorded yet"
                         : "the journal has no orders in the last " + options.since);
  }
  if (options.json) {
    path.empty() ? print_json(answer) : print_json(demand);
  } else {
    print_demand(demand);
  }
  return 0;
}

}  // namespace

void add_demand(Commands& commands) {
  auto [command, options] =
      commands.add("demand", "What tenants asked for, and what they leased", run_demand);
  command.add_option("journal,--journal", options.journal, "The journal's file");
  command.add_option("--url", options.daemon.urls, "Ask this daemon instead");
  add_access_options(command, options.daemon);
  command.get_option("--config")->description("Read the journal that this config names");
  command.add_flag("--orders", options.orders,
                   "Print the missed orders instead, as lines for replay --orders");
  add_journal_options(command, options.since, options.json);
}

}  // namespace bidgate::cli
