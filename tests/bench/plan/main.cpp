// plan_bench [TRACE_FOLDER] plans beside first-fit decreasing, and exits 1 if it misses a target.

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <ctime>

#include "bidgate/planner/plan.h"
#include "first_fit.h"
#include "inputs.h"

namespace {

using namespace bidgate;

constexpr unsigned kSeeds = 10;

struct Run {
  double cost = 0;
  double ms = 1e9;
};

template <typename Method>
Run best_time_of(int repeats, Method method) {
  Run run;
  while (repeats-- > 0) {
    const std::clock_t start = std::clock();
    run.cost = static_cast<double>(method().attos());
    run.ms = std::min(run.ms, 1000 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return run;
}

// Means over the seeds. For each seed, the baseline is the cheaper of the two.
struct Row {
  double cost_ratio = 0;
  double worst_cost_ratio = 0;
  double gap = 0;
  double worst_gap = 0;
  double plan_ms = 0;
  double best_value_ms = 0;
  double open_type_ms = 0;

  // Against the faster baseline, which need not be the cheaper.
  double time_ratio() const { return plan_ms / std::min(best_value_ms, open_type_ms); }
};

template <typename MakeInput>
Row measure(unsigned seeds, int repeats, MakeInput make_input) {
  Row row;
  for (unsigned seed = 1; seed <= seeds; ++seed) {
    const bench::Input input = make_input(seed);
    const policy::Settings no_rules;
    Decimal bound;
    const Run plan = best_time_of(repeats, [&] {
      const planner::Plan result =
          planner::Planner(input.catalog, input.needs, {}, no_rules).cheapest();
      bound = result.lower_bound;
      return result.usd_per_hour;
    });
    const Run best_value = best_time_of(
        repeats, [&] { return bench::first_fit_best_value(input.catalog, input.needs); });
    const Run open_type = best_time_of(
        repeats, [&] { return bench::first_fit_open_type(input.catalog, input.needs); });

    const double cost_ratio = plan.cost / std::min(best_value.cost, open_type.cost);
    const double gap = 100 * (plan.cost / static_cast<double>(bound.attos()) - 1);
    row.cost_ratio += cost_ratio / seeds;
    row.worst_cost_ratio = std::max(row.worst_cost_ratio, cost_ratio);
    row.gap += gap / seeds;
    row.worst_gap = std::max(row.worst_gap, gap);
    row.plan_ms += plan.ms / seeds;
    row.best_value_ms += best_value.ms / seeds;
    row.open_type_ms += open_type.ms / seeds;
  }
  return row;
}

bool report(const std::string& name, const Row& row, std::string_view target, bool met) {
  fmt::print("{:<18}{:>6.4f}{:>7.3f}{:>7.2f}%{:>6.2f}%{:>9.2f}{:>9.2f}{:>9.2f}{:>7.2f}  {}{}\n",
             name, row.cost_ratio, row.worst_cost_ratio, row.gap, row.worst_gap, row.plan_ms,
             row.best_value_ms, row.open_type_ms, row.time_ratio(), target,
             target.empty() ? "" : (met ? ": met" : ": MISSED"));
  std::fflush(stdout);
  return met;
}

}  // namespace

int main(int argc, char** argv) {
  fmt::print("{:<18}{:>13}{:>15}{:>9}{:>18}{:>7}\n", "", "cost/FFD's", "above bound", "plan",
             "FFD ms, by type", "time/");
  fmt::print("{:<18}{:>6}{:>7}{:>8}{:>7}{:>9}{:>9}{:>9}{:>7}  target\n", "demand", "mean", "worst",
             "mean", "worst", "ms", "value", "open", "FFD's");
  bool met = true;
  for (const std::size_t shapes : {2U, 5U, 10U, 20U}) {
    const Row row = measure(kSeeds, 5, [&](unsigned seed) { return bench::cloud(shapes, seed); });
    met &= report(fmt::format("{} shapes", shapes), row, "cheaper and faster",
                  row.cost_ratio < 1 && row.worst_cost_ratio <= 1 && row.time_ratio() < 1);
  }
  const auto quick = [](const Row& row) {
    return row.worst_cost_ratio <= 1 && row.time_ratio() <= 5;
  };
  for (const std::size_t shapes : {30U, 50U, 100U}) {
    const Row row = measure(kSeeds, 3, [&](unsigned seed) { return bench::cloud(shapes, seed); });
    met &= report(fmt::format("{} shapes", shapes), row, "no dearer, 5 times", quick(row));
  }
  for (const std::size_t shapes : {200U, 1000U, 5000U}) {
    const Row row = measure(kSeeds, 1, [&](unsigned seed) { return bench::cloud(shapes, seed); });
    met &= report(fmt::format("{} shapes", shapes), row, "no dearer", row.worst_cost_ratio <= 1);
  }
  const Row few = measure(kSeeds, 3, [](unsigned seed) {
    bench::Input input = bench::cloud(100, seed);
    input.catalog.erase(input.catalog.begin() + 10, input.catalog.end() - 10);
    return input;
  });
  met &= report("100, 20 types", few, "no dearer", few.worst_cost_ratio <= 1);
  if (argc < 2) {
    fmt::print("The trace was skipped: give its folder as the argument.\n");
    return met ? 0 : 1;
  }
  for (const std::string list : {"default", "multigpu50"}) {
    const Row row =
        measure(kSeeds, 3, [&](unsigned seed) { return bench::trace(argv[1], list, seed); });
    met &= report("trace, " + list, row, "within 2%, no dearer, 5 times",
                  row.worst_gap <= 2 && quick(row));
  }
  return met ? 0 : 1;
}
