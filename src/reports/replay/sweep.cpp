#include <algorithm>
#include <array>
#include <utility>

#include "bidgate/reports/results.h"
#include "tally.h"

namespace bidgate::reports {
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

Sweep::Sweep(const policy::Settings& own) {
  const policy::GpuReserve& own_reserve = own.reserve.per_idle_gpu;
  const auto add = [&](const policy::GpuReserve& reserve, bool is_current) {
    auto settings = std::make_shared<policy::Settings>(own);
    settings->mode = policy::Mode::Enforce;  // In any other, the reserve changes nothing.
    settings->reserve.per_idle_gpu = reserve;
    if (is_current) current = steps.size();
    steps.push_back({std::move(settings)});
  };
  const bool scalable = own_reserve.has_amounts();
  for (const std::int64_t quarters : kQuarters) {
    policy::GpuReserve reserve = own_reserve;
    reserve.each = scaled(scalable ? own_reserve.each : kUsualReserve, quarters);
    for (auto& [model, amounts] : reserve.models) amounts = scaled(amounts, quarters);
    reserve.adaptive = own_reserve.adaptive && scalable && quarters > 0;
    add(reserve, quarters == (scalable ? 4 : 0));
  }
  // It has no floor to scale, so it stands beside the fixed ones.
  if (own_reserve.adaptive && !scalable) add(own_reserve, true);
}

std::optional<std::size_t> Sweep::recommended() const {
  const auto revenue = [](const Step& step) { return step.results.revenue_usd.attos(); };
  const auto top = std::ranges::max_element(steps, {}, revenue);
  const Int128 most = revenue(*top);
  if (most == 0) return std::nullopt;
  const auto good_enough = [&](std::size_t at) { return revenue(steps[at]) >= most - most / 100; };
  if (good_enough(current)) return current;

  auto best = static_cast<std::size_t>(top - steps.begin());
  // No fixed reserve is nearer than another to one that has no amounts.
  const policy::GpuReserve& own = steps[current].reserve();
  if (own.adaptive && !own.has_amounts()) return best;
  const auto distance = [&](std::size_t at) {
    return std::pair(std::max(at, current) - std::min(at, current), at);
  };
  for (std::size_t at = 0; at < steps.size(); ++at) {
    if (good_enough(at) && distance(at) < distance(best)) best = at;
  }
  return best;
}

}  // namespace bidgate::reports
