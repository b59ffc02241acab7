#include "report.h"

#include <fmt/core.h>

#include "support/chart.h"

namespace bidgate::bench {

bool Outcome::meets_targets() const {
  if (load.second_half == 0)
    return ours >= best() * 2 / 3 && best() - ours <= 0.02 * gpus_would_earn;
  return ours >= best() * (load.first_half == 0 ? 0.95 : 0.97) && (!flood || ours > stock);
}

std::string table_header() {
  return "| Provider | GPU demand | Miners | Stock script | Best fixed reserve | bidgate | Of the "
         "best | "
         "Cost, of the GPUs' price | Targets |\n|---|---|---|---|---|---|---|---|---|\n";
}

std::string table_row(const Outcome& outcome) {
  const double best = outcome.best();
  const std::string cost =
      outcome.load.second_half > 0
          ? ""
          : fmt::format("{:.1f}%", 100 * (best - outcome.ours) / outcome.gpus_would_earn);
  return fmt::format(
      "| {} | {} | {} | ${:.0f} | ${:.0f} at {} CPU | ${:.0f} | {:.1f}% ± {:.1f} | {} | {} |\n",
      outcome.provider, outcome.load.name, outcome.flood ? "flood" : "none", outcome.stock,
      outcome.best_fixed, outcome.best_fixed_cpus, outcome.ours, 100 * outcome.ours / best,
      100 * outcome.standard_error / best, cost, outcome.meets_targets() ? "met" : "MISSED");
}

std::string income_chart(const std::vector<Outcome>& outcomes) {
  std::vector<BarGroup> groups;
  for (const Outcome& outcome : outcomes) {
    if (!outcome.flood) continue;
    const auto bar = [&](const char* name, double usd) {
      return Bar{name, 100 * usd / std::max(outcome.best(), outcome.ours),
                 fmt::format("${:.0f}", usd)};
    };
    groups.push_back({fmt::format("{}, GPU demand {}", outcome.provider, outcome.load.name),
                      {bar("Stock script", outcome.stock), bar("Best fixed", outcome.best_fixed),
                       bar("bidgate", outcome.ours)}});
  }
  return as_svg("Income a month under a flood of miners, on assumed loads", groups,
                kGpuLoads.size());
}

}  // namespace bidgate::bench
