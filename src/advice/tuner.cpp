#include "tuner.h"

#include "bidgate/policy/rules.h"

namespace bidgate::advice {
namespace {

// Whole figures are tried one by one, but no more than this many.
constexpr std::int64_t kLongestScan = 64;
// Bounds that leave no slack, such as exactly 4Gi per CPU, can take this long to agree.
constexpr int kMostRaises = 256;
constexpr int kMostTightenings = 4;

std::map<policy::Measure, policy::Settings> floors_in(const policy::Settings& settings) {
  std::map<policy::Measure, policy::Settings> floors;
  if (settings.mode == policy::Mode::Observe) return floors;
  for (const auto& [resource, per, min, max, applies_to] : settings.ratios) {
    if (min) floors[resource].ratios.push_back({resource, per, min, std::nullopt, applies_to});
    if (max) floors[per].ratios.push_back({resource, per, std::nullopt, max, applies_to});
  }
  using enum policy::Measure;
  for (const policy::Measure measure : {Cpu, Memory, EphemeralStorage, Gpu}) {
    const auto least = settings.limits.replica_min.find(*resource_of(measure));
    if (least != settings.limits.replica_min.end()) floors[measure].limits.replica_min = {*least};
  }
  for (auto& [measure, bounds] : floors) bounds.overcommit = settings.overcommit;
  return floors;
}

}  // namespace

Tuner::Tuner(Judge& judge, Draft goal)
    : judge_(judge),
      goal_(std::move(goal)),
      dials_(dials_of(goal_, judge.settings().overcommit)),
      floors_(floors_in(judge.settings())) {}

bool Tuner::too_low(const Draft& draft, const Dial& dial) const {
  const std::optional<policy::Measure> measure = dial.measure(draft);
  if (!measure || !floors_.contains(*measure)) return false;
  static const policy::ClusterView kNoNodes;
  const policy::Settings& bounds = floors_.at(*measure);
  const Order order = order_for_hook(draft, bounds.overcommit);
  const Order alone{{order.services[dial.services.front()]}};
  policy::Findings findings;
  policy::check_ratios({order, kNoNodes, bounds}, findings);
  policy::check_replica_limits({alone, kNoNodes, bounds}, findings);
  return !findings.refusals.empty();
}

std::optional<std::int64_t> Tuner::lowest(const Draft& draft, const Dial& dial, std::int64_t from,
                                          std::int64_t to) const {
  if (floors_.empty()) return from;
  Draft trial = draft;
  const auto enough = [&](std::int64_t value) {
    dial.set(trial, value);
    return !too_low(trial, dial);
  };
  if (enough(from)) return from;
  if (to <= from || !enough(to)) return std::nullopt;
  return dial.last_passing(to, from, enough);
}

std::optional<std::int64_t> Tuner::nearest(const Draft& draft, const Dial& dial, Excuse excuse) {
  if (!dial.continuous()) return nearest_whole(draft, dial, excuse);
  const auto passes = [&](std::int64_t value) {
    return judge_.passes(dial.with(draft, value), excuse);
  };
  const std::int64_t goal = dial.clamped(goal_);
  // If the goal itself is too low, this is above it, and nothing further up is nearer.
  std::optional<std::int64_t> floor = lowest(draft, dial, dial.least, goal);
  if (!floor) floor = lowest(draft, dial, goal, dial.most);
  if (!floor || !passes(*floor)) return std::nullopt;
  if (*floor >= goal) return floor;
  return passes(goal) ? goal : dial.last_passing(*floor, goal, passes);
}

std::optional<std::int64_t> Tuner::nearest_whole(const Draft& draft, const Dial& dial,
                                                 Excuse excuse) {
  const auto passes = [&](std::int64_t value, Excuse overlook) {
    return judge_.passes(dial.with(draft, value), overlook);
  };
  std::int64_t top = dial.clamped(goal_);
  if (top - dial.least > kLongestScan && !passes(top, excuse)) {
    const Excuse rough = passes(dial.least, excuse) ? excuse : Excuse::PriceAndRatios;
    const std::int64_t edge = dial.last_passing(
        dial.least, top, [&](std::int64_t value) { return passes(value, rough); });
    // A few more replicas may complete a node, and so pass where fewer do not.
    top = std::min(top, edge + kChainMax.gpus);
  }
  for (std::int64_t value = top; value >= std::max(dial.least, top - kLongestScan); --value) {
    if (passes(value, excuse)) return value;
  }
  return std::nullopt;
}

Draft Tuner::tighten(Draft draft) {
  bool moved = true;
  for (int round = 0; moved && round < kMostTightenings; ++round) {
    moved = false;
    for (const Dial& dial : dials_) {
      const std::int64_t goal = dial.of(goal_);
      if (dial.of(draft) == goal || !judge_.may_go_on()) continue;
      const std::optional<std::int64_t> value = nearest(draft, dial, Excuse::Price);
      if (!value || std::abs(*value - goal) >= std::abs(dial.of(draft) - goal)) continue;
      dial.set(draft, *value);
      moved = true;
    }
  }
  return draft;
}

Draft Tuner::raised(Draft base) {
  if (floors_.empty()) return base;
  // Raises what is too low up to its ceiling, and says whether anything moved.
  const auto raise = [&](const auto& ceiling_of) {
    bool moved = false;
    for (const Dial& dial : dials_) {
      const std::int64_t ceiling = ceiling_of(dial);
      if (dial.of(base) >= ceiling || !judge_.may_go_on() || !too_low(base, dial)) continue;
      dial.set(base, lowest(base, dial, dial.of(base), ceiling).value_or(ceiling));
      moved = true;
    }
    return moved;
  };
  // A figure goes past what its author wanted only as a last resort, and GPUs never do.
  for (int round = 0; round < kMostRaises; ++round) {
    if (!raise([&](const Dial& dial) { return dial.clamped(goal_); }) &&
        !raise([&](const Dial& dial) { return dial.continuous() ? dial.most : 0; })) {
      break;
    }
  }
  return base;
}

void Tuner::advance(Draft& base, const Dial& dial) {
  const auto works_at = [&](std::int64_t value) { return works(dial.with(base, value)); };
  const std::int64_t goal = dial.clamped(goal_);
  std::int64_t value = dial.of(base);
  if (value >= goal) return;
  if (works_at(goal)) {
    value = goal;
  } else if (dial.continuous() || goal - value > kLongestScan) {
    value = dial.last_passing(value, goal, works_at);
  } else {
    std::int64_t more = goal - 1;
    while (more > value && !works_at(more)) --more;
    value = more;
  }
  dial.set(base, value);
}

// By halves, so that a few culprits among thousands of dials cost few trials.
void Tuner::restore(Draft& base, std::span<const Dial> dials, std::vector<Dial>& left) {
  if (dials.empty() || !judge_.may_go_on()) return;
  Draft trial = base;
  for (const Dial& dial : dials) dial.set(trial, dial.clamped(goal_));
  if (works(trial)) {
    base = std::move(trial);
  } else if (dials.size() == 1) {
    left.push_back(dials.front());
  } else {
    restore(base, dials.first(dials.size() / 2), left);
    restore(base, dials.subspan(dials.size() / 2), left);
  }
}

void Tuner::advance_together(Draft& base, std::span<const Dial> dials) {
  std::vector<Dial> left;
  restore(base, dials, left);
  if (left.size() > 1) {
    constexpr std::int64_t kParts = 16384;
    const auto part_way = [&](std::int64_t parts) {
      Draft trial = base;
      for (const Dial& dial : left) {
        const std::int64_t value = dial.clamped(goal_) * parts / kParts / dial.step * dial.step;
        dial.set(trial, std::max(value, dial.of(base)));
      }
      return trial;
    };
    base = part_way(
        Dial{}.last_passing(0, kParts, [&](std::int64_t parts) { return works(part_way(parts)); }));
  }
  for (const Dial& dial : left) {
    if (judge_.may_go_on()) advance(base, dial);
  }
}

}  // namespace bidgate::advice
