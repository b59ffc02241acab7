#include "replay_report.h"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "bidgate/api/decision_json.h"
#include "bidgate/cli/table.h"
#include "bidgate/text/amounts.h"
#include "bidgate/text/json_writer.h"
#include "support.h"

namespace bidgate::cli {
namespace {

using reports::Results;
using text::JsonWriter;

using WriteResults = void(JsonWriter&, const Results&);

void write_results(JsonWriter& json, const Results& results) {
  json.member("bids", results.bids).member("gpu_bids", results.gpu_bids).begin_object("declines");
  for (const auto& [code, count] : results.declines) json.member(policy::name_of(code), count);
  json.end_object().member("leases", results.leases).member("gpu_leases", results.gpu_leases);
  const auto write = [&](std::string_view name, const reports::Level& level) {
    json.begin_object(name).member("mean", std::round(level.mean * 100) / 100);
    json.member("at_end", std::round(level.at_end * 100) / 100).end_object();
  };
  write("gpus_leased", results.gpus_leased);
  write("gpus_stranded", results.gpus_stranded);
  write("cpus_leased", results.cpus_leased);
  json.member("revenue_usd", results.revenue_usd.fixed(6));
  json.member("gpu_revenue_usd", results.gpu_revenue_usd.fixed(6));
  json.member("cpu_only_revenue_usd", results.cpu_only_revenue_usd().fixed(6));
  json.member("usd_per_month_at_end", results.usd_per_month.fixed(2));
}

void write_journal_results(JsonWriter& json, const Results& results) {
  write_results(json, results);
  json.member("earlier_leases", results.earlier_leases);
  json.member("assumed_leases", results.assumed_leases);
  json.member("outbid_leases", results.outbid_leases);
  json.begin_object("differences").member("total", results.differences());
  json.member("newly_bid", results.newly_bid).member("newly_declined", results.newly_declined);
  json.member("repriced", results.repriced).member("otherwise_changed", results.otherwise_changed);
  json.end_object();
}

// Ends the object, and prints it.
void finish_json(JsonWriter& json, const std::optional<reports::Sweep>& sweep, WriteResults& write,
                 const std::vector<std::string>& assumptions) {
  if (sweep) {
    json.begin_array("sweep");
    for (std::size_t at = 0; at < sweep->steps.size(); ++at) {
      const policy::GpuReserve& reserve = sweep->steps[at].reserve();
      json.begin_object().member("cpu_millis", reserve.each.cpu_millis);
      json.member("memory_bytes", reserve.each.memory_bytes).member("adaptive", reserve.adaptive);
      json.member("current", at == sweep->current)
          .member("recommended", at == sweep->recommended());
      write(json, sweep->steps[at].results);
      json.end_object();
    }
    json.end_array();
  }
  json.begin_array("assumptions");
  for (const std::string& note : assumptions) json.value(note);
  fmt::print("{}\n", json.end_array().end_object().str());
}

double seconds(Duration time) {
  return std::chrono::duration<double>(time).count();
}

std::string tenths(double value) {
  return fmt::format("{:.1f}", value);
}

// A short journal earns less than a cent.
std::string dollars(Decimal amount) {
  return amount.fixed(amount.is_zero() || amount >= Decimal{1} ? 2 : 6);
}

// A column for each run, which is bold where it differs from the first.
void print_side_by_side(const std::vector<std::pair<std::string, Results>>& runs) {
  std::vector<Column> columns(1);
  std::set<policy::ReasonCode> codes;
  for (const auto& [title, results] : runs) {
    columns.push_back({title, Align::Right});
    for (const auto& [code, count] : results.declines) codes.insert(code);
  }
  Table table(std::move(columns));
  const auto row = [&](const std::string& name,
                       const std::function<std::string(const Results&)>& figure) {
    const std::string first = figure(runs.front().second);
    std::vector<Cell> cells{name};
    for (const auto& [title, results] : runs) {
      const std::string own = figure(results);
      cells.emplace_back(own, own == first ? Colour::None : Colour::Bold);
    }
    table.add(std::move(cells));
  };
  const auto count = [&](const std::string& name, std::int64_t Results::* field) {
    row(name, [&](const Results& results) { return std::to_string(results.*field); });
  };
  const auto count_if_any = [&](const std::string& name, std::int64_t Results::* field) {
    if (runs.back().second.*field > 0) count(name, field);
  };
  const auto level = [&](const std::string& name, reports::Level Results::* field) {
    row(name + ", mean", [&](const Results& results) { return tenths((results.*field).mean); });
    row("  at the end", [&](const Results& results) { return tenths((results.*field).at_end); });
  };

  count("Bids", &Results::bids);
  count("  with GPUs", &Results::gpu_bids);
  row("Declines",
      [](const Results& results) { return std::to_string(results.orders - results.bids); });
  for (const policy::ReasonCode code : codes) {
    row(fmt::format("  {}", policy::name_of(code)), [&](const Results& results) {
      const auto found = results.declines.find(code);
      return std::to_string(found == results.declines.end() ? 0 : found->second);
    });
  }
  count("Leases", &Results::leases);
  count("  with GPUs", &Results::gpu_leases);
  count_if_any("  from earlier bids", &Results::earlier_leases);
  if (runs.size() > 1) count("  assumed", &Results::assumed_leases);
  count_if_any("Lost to a higher price", &Results::outbid_leases);
  level("GPUs leased", &Results::gpus_leased);
  level("GPUs stranded", &Results::gpus_stranded);
  level("CPU leased", &Results::cpus_leased);
  row("Revenue, USD", [](const Results& results) { return dollars(results.revenue_usd); });
  row("  leases with GPUs",
      [](const Results& results) { return dollars(results.gpu_revenue_usd); });
  row("  CPU-only leases",
      [](const Results& results) { return dollars(results.cpu_only_revenue_usd()); });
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

std::string describe_reserve(const policy::GpuReserve& reserve) {
  if (!reserve.has_amounts()) return "adaptive";
  return fmt::format("{} CPU, {}", format_cpus(reserve.each.cpu_millis),
                     format_bytes(reserve.each.memory_bytes));
}

std::string describe_advice(const reports::Sweep& sweep) {
  const std::optional<std::size_t> best = sweep.recommended();
  if (!best) return "No reserve earns anything, so none is recommended.";
  if (best == sweep.current) return "Keep the reserve: no other earns 1% more.";
  if (best == 0) return "Recommended: no reserve.per_idle_gpu.";
  const policy::GpuReserve& reserve = sweep.steps[*best].reserve();
  return fmt::format("Recommended: reserve.per_idle_gpu: {{cpu: {}, memory: {}{}}}",
                     format_cpus(reserve.each.cpu_millis),
                     text::exact_bytes(reserve.each.memory_bytes),
                     reserve.adaptive ? ", adaptive: true" : "");
}

void print_sweep(const reports::Sweep& sweep) {
  Table table({{"RESERVE PER GPU"},
               {"BIDS", Align::Right},
               {"LEASES", Align::Right},
               {"GPUS LEASED", Align::Right},
               {"STRANDED", Align::Right},
               {"CPU LEASED", Align::Right},
               {"REVENUE, USD", Align::Right},
               {}});
  for (std::size_t at = 0; at < sweep.steps.size(); ++at) {
    const Results& results = sweep.steps[at].results;
    Cell remark(at == sweep.current ? "current " : "");
    if (at == sweep.recommended()) remark.append("recommended", Colour::Green);
    table.add({at == 0 ? "none" : describe_reserve(sweep.steps[at].reserve()),
               std::to_string(results.bids), std::to_string(results.leases),
               tenths(results.gpus_leased.mean), tenths(results.gpus_stranded.mean),
               tenths(results.cpus_leased.mean), dollars(results.revenue_usd), remark});
  }
  table.print();
  print_line();
  print_line(describe_advice(sweep));
}

void finish_tables(const std::optional<reports::Sweep>& sweep,
                   const std::vector<std::string>& assumptions) {
  if (sweep) {
    print_line();
    print_sweep(*sweep);
  }
  print_line();
  print_line({"Assumptions", Colour::Bold});
  print_notes(assumptions);
}

}  // namespace

std::string describe_time(Duration time) {
  const double hours = seconds(time) / 3600;
  if (hours < 1) return fmt::format("{:.0f} s", seconds(time));
  return hours < 72 ? fmt::format("{:.1f} h", hours) : fmt::format("{:.1f} days", hours / 24);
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

void print_json(const ReplayReport& report) {
  JsonWriter json;
  json.begin_object().member("from", api::format_time(report.from));
  json.member("to", api::format_time(report.to)).member("orders", report.orders);
  write_journal_results(json.begin_object("recorded"), report.recorded);
  json.end_object();
  if (report.replayed) {
    write_journal_results(json.begin_object("replayed"), *report.replayed);
    json.end_object();
  }
  finish_json(json, report.sweep, write_journal_results, report.assumptions);
}

void print_json(const OrdersReport& report) {
  JsonWriter json;
  json.begin_object().member("seconds", seconds(report.to - report.from));
  write_results(json.member("orders", report.results.orders), report.results);
  finish_json(json, report.sweep, write_results, report.assumptions);
}

void print_tables(const ReplayReport& report) {
  print_line({fmt::format("{} orders, from {} to {} UTC", report.orders,
                          short_time(api::format_time(report.from)),
                          short_time(api::format_time(report.to))),
              Colour::Bold});
  print_line();
  std::vector<std::pair<std::string, Results>> runs{{"WHAT HAPPENED", report.recorded}};
  if (report.replayed) runs.emplace_back(report.config, *report.replayed);
  print_side_by_side(runs);
  print_line();
  print_line("Under the recorded rules, " + describe_differences(report.recorded, report.orders));
  if (report.replayed) {
    print_line(fmt::format("Under {}, {}", report.config,
                           describe_differences(*report.replayed, report.orders)));
  }
  finish_tables(report.sweep, report.assumptions);
}

void print_tables(const OrdersReport& report) {
  print_line({fmt::format("{} orders, over {}", report.results.orders,
                          describe_time(report.to - report.from)),
              Colour::Bold});
  print_line();
  print_side_by_side({{report.config, report.results}});
  finish_tables(report.sweep, report.assumptions);
}

}  // namespace bidgate::cli
