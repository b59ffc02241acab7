#include <algorithm>

#include "bidgate/history/replay.h"
#include "odds.h"

namespace bidgate::history {
namespace {

// In quarters of the config's own amounts.
constexpr std::array<std::int64_t, 8> kQuarters{0, 1, 2, 3, 4, 6, 8, 12};

Resources scaled(Resources amounts, std::int64_t quarters) {
  for (const Resource resource : kAllResources) {
    amounts[resource] = std::min(amounts[resource] * quarters / 4, kMaxAmount);
  }
  return amounts;
}

}  // namespace

Sweep sweep_reserve(const Journal& journal, const Assumptions& assumptions,
                    const config::Config& config, const Progress& progress) {
  const policy::GpuReserve& own = config.settings->reserve.per_idle_gpu;
  const bool has_none = own.each == Resources{} && own.models.empty();
  Sweep sweep;
  for (const std::int64_t quarters : kQuarters) {
    auto settings = std::make_shared<policy::Settings>(*config.settings);
    settings->mode = policy::Mode::Enforce;  // In any other, the reserve changes nothing.
    policy::GpuReserve& reserve = settings->reserve.per_idle_gpu;
    reserve.each = scaled(has_none ? kUsualReserve : own.each, quarters);
    for (auto& [model, amounts] : reserve.models) amounts = scaled(amounts, quarters);
    if (quarters == (has_none ? 0 : 4)) {
      sweep.current = sweep.steps.size();
    } else if (quarters == 0) {
      reserve.adaptive = false;
    }
    config::Config trial = config;
    trial.settings = settings;
    const Progress part = part_of(progress, sweep.steps.size(), kQuarters.size());
    sweep.steps.push_back({reserve.each, what_if(journal, assumptions, trial, part)});
  }

  Int128 most = 0;
  for (const Sweep::Step& step : sweep.steps)
    most = std::max(most, step.results.revenue_usd.attos());
  const auto distance = [&](std::size_t at) {
    return std::max(at, sweep.current) - std::min(at, sweep.current);
  };
  for (std::size_t at = 0; at < sweep.steps.size() && most > 0; ++at) {
    if (sweep.steps[at].results.revenue_usd.attos() < most - most / 100) continue;
    if (!sweep.recommended || distance(at) < distance(*sweep.recommended)) sweep.recommended = at;
  }
  return sweep;
}

}  // namespace bidgate::history
