#include "replay_report.h"

#include <fmt/core.h>

#include <cmath>

#include "bidgate/cli/table.h"
#include "bidgate/daemon/decision_json.h"
#include "bidgate/text/amounts.h"
#include "bidgate/text/json_writer.h"
#include "support.h"

namespace bidgate::cli {
namespace {

using history::Results;
using text::JsonWriter;

void write_results(JsonWriter& json, const Results& results) {
  json.member("bids", results.bids).member("gpu_bids", results.gpu_bids).begin_object("declines");
  for (const auto& [code, count] : results.declines) json.member(policy::name_of(code), count);
  json.end_object()
      .member("leases", results.leases)
      .member("assumed_leases", results.assumed_leases);
  const auto write = [&](std::string_view name, const history::Level& level) {
    json.begin_object(name).member("mean", std::round(level.mean * 100) / 100);
    json.member("at_end", std::round(level.at_end * 100) / 100).end_object();
  };
  write("gpus_leased", results.gpus_leased);
  write("gpus_stranded", results.gpus_stranded);
  write("cpus_leased", results.cpus_leased);
  json.member("revenue_usd", results.revenue_usd.fixed(6));
  json.member("usd_per_month_at_end", results.usd_per_month.fixed(2));
  json.begin_object("differences").member("total", results.differences());
  json.member("newly_bid", results.newly_bid).member("newly_declined", results.newly_declined);
  json.member("repriced", results.repriced).member("otherwise_changed", results.otherwise_changed);
  json.end_object();
}

std::string tenths(double value) {
  return fmt::format("{:.1f}", value);
}

// A short journal earns less than a cent.
std::string dollars(Decimal amount) {
  return amount.fixed(amount.is_zero() || amount >= Decimal{1} ? 2 : 6);
}

void print_side_by_side(const ReplayReport& report) {
  std::vector<Column> columns{{}, {"WHAT HAPPENED", Align::Right}};
  if (report.replayed) columns.push_back({report.config, Align::Right});
  Table table(std::move(columns));
  const auto row = [&](const std::string& name,
                       const std::function<std::string(const Results&)>& figure) {
    const std::string was = figure(report.recorded);
    std::vector<Cell> cells{name, was};
    if (report.replayed) {
      const std::string now = figure(*report.replayed);
      cells.emplace_back(now, now == was ? Colour::None : Colour::Bold);
    }
    table.add(std::move(cells));
  };
  const auto count = [&](const std::string& name, std::int64_t Results::* field) {
    row(name, [&](const Results& results) { return std::to_string(results.*field); });
  };
  const auto level = [&](const std::string& name, history::Level Results::* field) {
    row(name + ", mean", [&](const Results& results) { return tenths((results.*field).mean); });
    row("  at the end", [&](const Results& results) { return tenths((results.*field).at_end); });
  };

  count("Bids", &Results::bids);
  count("  with GPUs", &Results::gpu_bids);
  row("Declines",
      [&](const Results& results) { return std::to_string(report.orders - results.bids); });
  auto codes = report.recorded.declines;
  if (report.replayed)
    codes.insert(report.replayed->declines.begin(), report.replayed->declines.end());
  for (const auto& entry : codes) {
    row(fmt::format("  {}", policy::name_of(entry.first)), [&](const Results& results) {
      const auto found = results.declines.find(entry.first);
      return std::to_string(found == results.declines.end() ? 0 : found->second);
    });
  }
  count("Leases", &Results::leases);
  if (report.replayed) count("  assumed", &Results::assumed_leases);
  level("GPUs leased", &Results::gpus_leased);
  level("GPUs stranded", &Results::gpus_stranded);
  level("CPU leased", &Results::cpus_leased);
  row("Revenue, USD", [](const Results& results) { return dollars(results.revenue_usd); });
  row("  a month, at the end",
      [](const Results& results) { return results.usd_per_month.fixed(2); });
  table.print();
}

std::string describe_differences(const Results& results, std::int64_t orders) {
  if (results.differences() == 0) return fmt::format("all {} decisions come out the same.", orders);
  return fmt::format(
      "{} of {} decisions differ: {} now bid, {} now declined, {} at another price, {} in reasons "
      "or nodes.",
      results.differences(), orders, results.newly_bid, results.newly_declined, results.repriced,
      results.otherwise_changed);
}

void print_sweep(const history::Sweep& sweep) {
  Table table({{"RESERVE PER GPU"},
               {"BIDS", Align::Right},
               {"LEASES", Align::Right},
               {"GPUS LEASED", Align::Right},
               {"STRANDED", Align::Right},
               {"CPU LEASED", Align::Right},
               {"REVENUE, USD", Align::Right},
               {}});
  for (std::size_t at = 0; at < sweep.steps.size(); ++at) {
    const auto& [reserve, results] = sweep.steps[at];
    Cell remark(at == sweep.current ? "current " : "");
    if (at == sweep.recommended) remark.append("recommended", Colour::Green);
    table.add({at == 0 ? "none"
                       : fmt::format("{} CPU, {}", format_cpus(reserve.cpu_millis),
                                     format_bytes(reserve.memory_bytes)),
               std::to_string(results.bids), std::to_string(results.leases),
               tenths(results.gpus_leased.mean), tenths(results.gpus_stranded.mean),
               tenths(results.cpus_leased.mean), dollars(results.revenue_usd), remark});
  }
  table.print();
  print_line();
  if (!sweep.recommended) return print_line("No reserve earns anything, so none is recommended.");
  const Resources& best = sweep.steps[*sweep.recommended].per_idle_gpu;
  if (sweep.recommended == sweep.current)
    return print_line("Keep the reserve: no other earns 1% more.");
  if (sweep.recommended == 0) return print_line("Recommended: no reserve.per_idle_gpu.");
  print_line(fmt::format("Recommended: reserve.per_idle_gpu: {{cpu: {}, memory: {}}}",
                         format_cpus(best.cpu_millis), text::exact_bytes(best.memory_bytes)));
}

}  // namespace

void print_json(const ReplayReport& report) {
  JsonWriter json;
  json.begin_object().member("from", daemon::format_time(report.from));
  json.member("to", daemon::format_time(report.to)).member("orders", report.orders);
  write_results(json.begin_object("recorded"), report.recorded);
  json.end_object();
  if (report.replayed) {
    write_results(json.begin_object("replayed"), *report.replayed);
    json.end_object();
  }
  if (report.sweep) {
    json.begin_array("sweep");
    for (std::size_t at = 0; at < report.sweep->steps.size(); ++at) {
      const auto& [reserve, results] = report.sweep->steps[at];
      json.begin_object()
          .member("cpu_millis", reserve.cpu_millis)
          .member("memory_bytes", reserve.memory_bytes);
      json.member("current", at == report.sweep->current)
          .member("recommended", at == report.sweep->recommended);
      write_results(json, results);
      json.end_object();
    }
    json.end_array();
  }
  json.begin_array("assumptions");
  for (const std::string& note : report.assumptions) json.value(note);
  fmt::print("{}\n", json.end_array().end_object().str());
}

void print_tables(const ReplayReport& report) {
  print_line({fmt::format("{} orders, from {} to {} UTC", report.orders,
                          short_time(daemon::format_time(report.from)),
                          short_time(daemon::format_time(report.to))),
              Colour::Bold});
  print_line();
  print_side_by_side(report);
  print_line();
  print_line("Under the recorded rules, " + describe_differences(report.recorded, report.orders));
  if (report.replayed) {
    print_line(fmt::format("Under {}, {}", report.config,
                           describe_differences(*report.replayed, report.orders)));
  }
  if (report.sweep) {
    print_line();
    print_sweep(*report.sweep);
  }
  print_line();
  print_line({"Assumptions", Colour::Bold});
  print_notes(report.assumptions);
}

}  // namespace bidgate::cli
