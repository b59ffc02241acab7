#include "floors.h"

#include "bidgate/policy/rules.h"

namespace bidgate::advice {

Floors::Floors(const policy::Settings& settings) : overcommit_(settings.overcommit) {
  if (settings.mode == policy::Mode::Observe) return;
  for (const policy::Ratio& ratio : settings.ratios) {
    if (ratio.min) {
      ratios_[ratio.resource].ratios.push_back(
          {ratio.resource, ratio.per, ratio.min, std::nullopt, ratio.applies_to});
    }
    if (ratio.max) {
      ratios_[ratio.per].ratios.push_back(
          {ratio.resource, ratio.per, std::nullopt, ratio.max, ratio.applies_to});
    }
  }
  const std::map<Resource, policy::Measure> measures{
      {Resource::Cpu, policy::Measure::Cpu},
      {Resource::Memory, policy::Measure::Memory},
      {Resource::EphemeralStorage, policy::Measure::EphemeralStorage},
      {Resource::Gpu, policy::Measure::Gpu}};
  for (const auto& [resource, least] : settings.limits.replica_min) {
    if (!measures.contains(resource)) continue;
    minimums_[measures.at(resource)].limits.replica_min[resource] = least;
  }
  for (auto& [measure, bounds] : ratios_) bounds.overcommit = overcommit_;
  for (auto& [measure, bounds] : minimums_) bounds.overcommit = overcommit_;
}

bool Floors::too_low(const Draft& draft, const Dial& dial) const {
  const std::optional<policy::Measure> measure = dial.measure(draft);
  if (!measure || (!ratios_.contains(*measure) && !minimums_.contains(*measure))) return false;
  const Order order = order_for_hook(draft, overcommit_);
  static const policy::ClusterView kNoNodes;
  policy::Findings findings;
  if (ratios_.contains(*measure))
    policy::check_ratios({order, kNoNodes, ratios_.at(*measure)}, findings);
  if (minimums_.contains(*measure)) {
    const Order alone{{order.services[dial.services.front()]}};
    policy::check_replica_limits({alone, kNoNodes, minimums_.at(*measure)}, findings);
  }
  return !findings.refusals.empty();
}

std::optional<std::int64_t> Floors::lowest(const Draft& draft, const Dial& dial, std::int64_t from,
                                           std::int64_t to) const {
  if (empty()) return from;
  Draft trial = draft;
  const auto enough = [&](std::int64_t value) {
    dial.set(trial, value);
    return !too_low(trial, dial);
  };
  if (enough(from)) return from;
  if (to <= from || !enough(to)) return std::nullopt;
  return dial.last_passing(to, from, enough);
}

}  // namespace bidgate::advice
