#include "replay_tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <set>

#include "bidgate/text/amounts.h"
#include "output.h"

namespace bidgate::cli {
namespace {

using api::JournalResults;
using api::Results;
using api::SweepStep;

std::string tenths(api::Rounded number) {
  return fmt::format("{:.1f}", number.value);
}

// A short journal earns less than a cent.
std::string dollars(const api::Money& money) {
  return money.amount.is_zero() || money.amount >= Decimal{1} ? money.amount.fixed(2) : money.str();
}

// A column for each run, which is bold where it differs from the first.
void print_side_by_side(const std::vector<std::pair<std::string, Results>>& runs) {
  std::vector<Column> columns{""};
  std::set<policy::ReasonCode> codes;
  for (const auto& [title, results] : runs) {
    columns.push_back(figures(title));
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
  const auto count = [&](const std::string& name, const auto& figure) {
    row(name, [&](const Results& run) { return std::to_string(std::invoke(figure, run)); });
  };
  const auto level = [&](const std::string& name, api::Level Results::* field) {
    row(name + ", mean", [&](const Results& run) { return tenths((run.*field).mean); });
    row("  at the end", [&](const Results& run) { return tenths((run.*field).at_end); });
  };

  count("Bids", &Results::bids);
  count("  with GPUs", &Results::gpu_bids);
  count("Declines", [](const Results& run) { return run.declined.value; });
  for (const policy::ReasonCode code : codes) {
    count(fmt::format("  {}", name_of(code)), [&](const Results& run) {
      return run.declines.contains(code) ? run.declines.at(code) : 0;
    });
  }
  count("Leases", &Results::leases);
  count("  with GPUs", &Results::gpu_leases);
  if (const auto& last = runs.back().second.of_journal) {
    const auto of = [](std::int64_t JournalResults::* field) {
      return [field](const Results& run) { return (*run.of_journal).*field; };
    };
    if (last->earlier_leases > 0) count("  from earlier bids", of(&JournalResults::earlier_leases));
    if (runs.size() > 1) count("  assumed", of(&JournalResults::assumed_leases));
    if (last->outbid_leases > 0)
      count("Lost to a higher price", of(&JournalResults::outbid_leases));
  }
  level("GPUs leased", &Results::gpus_leased);
  level("GPUs stranded", &Results::gpus_stranded);
  level("CPU leased", &Results::cpus_leased);
  row("Revenue, USD", [](const Results& run) { return dollars(run.revenue_usd); });
  row("  leases with GPUs", [](const Results& run) { return dollars(run.gpu_revenue_usd); });
  row("  CPU-only leases", [](const Results& run) { return dollars(run.cpu_only_revenue_usd); });
  row("  a month, at the end", [](const Results& run) { return run.usd_per_month_at_end.str(); });
  table.print();
}

std::string describe_differences(const Results& results, std::int64_t orders) {
  const auto& [total, now_bid, now_declined, repriced, others] = results.of_journal->differences;
  if (total == 0) return fmt::format("all {} decisions come out the same.", orders);
  return fmt::format(
      "{} of {} decisions differ: {} now bid, {} now declined, {} at another price, {} in reasons "
      "or nodes.",
      total, orders, now_bid, now_declined, repriced, others);
}

std::string describe_reserve(const SweepStep& step) {
  if (!step.has_amounts.value) return "adaptive";
  return fmt::format("{} CPU, {}", format_cpus(step.cpu_millis), format_bytes(step.memory_bytes));
}

std::string describe_advice(const std::vector<SweepStep>& steps) {
  const auto best = std::ranges::find_if(steps, &SweepStep::recommended);
  if (best == steps.end()) return "No reserve earns anything, so none is recommended.";
  if (best->current) return "Keep the reserve: no other earns 1% more.";
  if (best == steps.begin()) return "Recommended: no reserve.per_idle_gpu.";
  return fmt::format("Recommended: reserve.per_idle_gpu: {{cpu: {}, memory: {}{}}}",
                     format_cpus(best->cpu_millis), text::exact_bytes(best->memory_bytes),
                     best->adaptive ? ", adaptive: true" : "");
}

void print_sweep(const std::vector<SweepStep>& steps) {
  Table table({"RESERVE PER GPU", figures("BIDS"), figures("LEASES"), figures("GPUS LEASED"),
               figures("STRANDED"), figures("CPU LEASED"), figures("REVENUE, USD"), ""});
  for (const SweepStep& step : steps) {
    const Results& run = step.results;
    Cell remark(step.current ? "current " : "");
    if (step.recommended) remark.append("recommended", Colour::Green);
    table.add({&step == &steps.front() ? "none" : describe_reserve(step), run.bids, run.leases,
               tenths(run.gpus_leased.mean), tenths(run.gpus_stranded.mean),
               tenths(run.cpus_leased.mean), dollars(run.revenue_usd), remark});
  }
  table.print();
  print_line();
  print_line(describe_advice(steps));
}

void finish_tables(const std::optional<std::vector<SweepStep>>& sweep,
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

std::string describe_seconds(double seconds) {
  const double hours = seconds / 3600;
  if (hours < 1) return fmt::format("{:.0f} s", seconds);
  return hours < 72 ? fmt::format("{:.1f} h", hours) : fmt::format("{:.1f} days", hours / 24);
}

void print_tables(const api::JournalReplay& replay, const std::string& config) {
  print_line({fmt::format("{} orders, from {} to {} UTC", replay.orders, short_time(replay.from),
                          short_time(replay.to)),
              Colour::Bold});
  print_line();
  std::vector<std::pair<std::string, Results>> runs{{"WHAT HAPPENED", replay.recorded}};
  if (replay.replayed) runs.emplace_back(config, *replay.replayed);
  print_side_by_side(runs);
  print_line();
  print_line("Under the recorded rules, " + describe_differences(replay.recorded, replay.orders));
  if (replay.replayed) {
    print_line(
        fmt::format("Under {}, {}", config, describe_differences(*replay.replayed, replay.orders)));
  }
  finish_tables(replay.sweep, replay.assumptions);
}

void print_tables(const api::OrdersReplay& replay, const std::string& config) {
  print_line({fmt::format("{} orders, over {}", replay.orders, describe_seconds(replay.seconds)),
              Colour::Bold});
  print_line();
  print_side_by_side({{config, replay.results}});
  finish_tables(replay.sweep, replay.assumptions);
}

}  // namespace bidgate::cli
