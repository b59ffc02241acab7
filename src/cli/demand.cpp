#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "bidgate/api/demand_json.h"
#include "bidgate/cli/history.h"
#include "bidgate/cli/table.h"
#include "bidgate/net/url.h"
#include "bidgate/text/field.h"
#include "bidgate/text/json_writer.h"
#include "report/support.h"

namespace bidgate::cli {
namespace {

using text::Field;

constexpr double kBarWidth = 24;
constexpr std::size_t kTrendWidth = 48;

double number_in(const Field& field) {
  return static_cast<double>(field.decimal().attos()) / static_cast<double>(Decimal::kOne);
}

std::string percent(double part) {
  return fmt::format("{:.0f}%", 100 * part);
}

// Anything above zero shows.
std::size_t bar_length(double part) {
  return static_cast<std::size_t>(std::ceil(std::clamp(part, 0.0, 1.0) * kBarWidth));
}

void print_counts(const std::string& title, const std::vector<Field>& rows,
                  std::string_view label) {
  if (rows.empty()) return;
  double most = 1;
  for (const Field& row : rows) most = std::max(most, number_in(row["asked"]));
  Table table({{title},
               {"ASKED", Align::Right},
               {"LEASED", Align::Right},
               {"DECLINED CHECKS", Align::Right},
               {}});
  for (const Field& row : rows) {
    const std::size_t asked = bar_length(number_in(row["asked"]) / most);
    const std::size_t leased = std::min(asked, bar_length(number_in(row["leased"]) / most));
    table.add({row[label].string(), row["asked"].string(), row["leased"].string(),
               row["declined_checks"].string(),
               Cell(std::string(leased, '#'), Colour::Green)
                   .append(std::string(asked - leased, '.'), Colour::Blue)});
  }
  print_line();
  table.print();
}

void print_win_rates(const Field& group) {
  const std::string unit =
      group["gpu_model"] ? "GPU (" + group["gpu_model"].string() + ")" : "CPU, no GPU";
  Table table({{"USD a month per " + unit},
               {"BIDS", Align::Right},
               {"WON", Align::Right},
               {"RATE", Align::Right},
               {}});
  for (const Field& row : group["prices"].items()) {
    const double rate = number_in(row["won"]) / std::max(number_in(row["bids"]), 1.0);
    table.add({"<=" + row["up_to_usd_per_month"].string(),
               row["bids"].string(),
               row["won"].string(),
               percent(rate),
               {std::string(bar_length(rate), '#'), Colour::Green}});
  }
  print_line();
  table.print();
}

void print_use(const std::vector<Field>& sizes) {
  constexpr std::array<std::pair<const char*, const char*>, 3> kResources{
      {{"cpu_millis", "CPU"}, {"memory_bytes", "memory"}, {"gpus", "GPUs"}}};
  if (sizes.empty()) return;
  Table table({{"Node size"},
               {"NODES", Align::Right},
               {"REQUESTED"},
               {"MEAN", Align::Right},
               {"PEAK", Align::Right},
               {"LAST", Align::Right},
               {"OVER TIME, IN TENTHS"}});
  for (const Field& size : sizes) {
    const std::vector<Field> points = size["points"].items();
    bool first = true;
    for (const auto& [key, name] : kResources) {
      double sum = 0;
      double peak = 0;
      double last = 0;
      std::string trend;
      for (const Field& point : points) {
        const double whole = number_in(point["allocatable"][key]);
        if (whole == 0) continue;
        last = number_in(point["requested"][key]) / whole;
        sum += last;
        peak = std::max(peak, last);
        trend += "0123456789#"[static_cast<std::size_t>(std::min(last, 1.0) * 10)];
      }
      if (trend.empty()) continue;
      table.add({first ? size["name"].string() : "", first ? points.back()["nodes"].string() : "",
                 name, percent(sum / static_cast<double>(trend.size())), percent(peak),
                 percent(last), trend.substr(0, kTrendWidth)});
      first = false;
    }
  }
  print_line();
  table.print();
}

void print_report(const Field& report) {
  print_line({fmt::format("From {} to {} UTC", short_time(report["from"].string()),
                          short_time(report["to"].string())),
              Colour::Bold});
  print_line(fmt::format(
      "Orders: {}. Bids: {}. Declined: {}. Leases: {}. Declined quick checks: {}.",
      report["orders"].integer(), report["bids"].integer(), report["declined"].integer(),
      report["leases"].integer(), report["declined_checks"].integer()));
  for (const Field& histogram : report["histograms"].items()) {
    print_counts(histogram["title"].string(), histogram["buckets"].items(), "label");
  }
  print_counts("Declines by reason", report["declines"].items(), "code");
  for (const Field& group : report["win_rates"].items()) print_win_rates(group);
  print_use(report["node_sizes"].items());

  std::vector<std::string> notes{"Histograms count replicas. In their bars, # is what was leased."};
  for (const Field& note : report["notes"].items()) notes.push_back(note.string());
  print_line();
  print_notes(notes);
}

text::Value fetch_report(const DemandOptions& options) {
  const Time since = start_of(options.since);
  std::string path = options.journal;
  if (!path.empty() && !options.daemon.urls.empty())
    throw InputError("give a journal or --url, not both");
  if (path.empty() && options.daemon.urls.empty() && !options.daemon.config.empty()) {
    path = journal_of(options.daemon.config);
  }
  if (path.empty()) {
    const std::string query =
        options.since.empty() ? "" : "?since=" + net::percent_encode(options.since);
    return ask_daemon(options.daemon, "/v1/demand" + query, "histograms");
  }
  ProgressLine progress("Reading the journal");
  return text::parse_json(
      api::demand_json(reports::report_demand(journal::Journal(path), since, progress.callback())),
      {.max_bytes = std::size_t{64} << 20,
       .max_values = 4'000'000,
       .max_expanded_bytes = std::size_t{64} << 20});
}

}  // namespace

int run_demand(const DemandOptions& options) {
  const text::Value answer = fetch_report(options);
  const Field report(answer);
  if (report["orders"].integer() == 0 && report["declined_checks"].integer() == 0) {
    throw InputError(options.since.empty()
                         ? "the journal is empty: no orders have been recorded yet"
                         : "the journal has no orders in the last " + options.since);
  }
  if (options.json) {
    fmt::print("{}\n", text::JsonWriter().tree(answer).str());
  } else {
    print_report(report);
  }
  return 0;
}

}  // namespace bidgate::cli
