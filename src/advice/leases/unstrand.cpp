// A plan is made node by node, so one that closes leases is made again in other ways.

#include "bidgate/advice/unstrand.h"

#include <numeric>

#include "one_plan.h"

namespace bidgate::advice {
namespace {

// With more, only one other order of them is tried.
constexpr std::size_t kFewStrandedNodes = 6;

bool spans_nodes(const PricedLease& lease) {
  const std::vector<Pod>& pods = lease.running.pods;
  return std::ranges::any_of(pods, [&](const Pod& pod) { return pod.node != pods.front().node; });
}

bool has_gpus(const PricedLease& lease) {
  return std::ranges::any_of(lease.running.pods,
                             [](const Pod& pod) { return pod.request.gpus > 0; });
}

class PlanContest {
 public:
  PlanContest(std::span<const StrandedOn> nodes, std::span<const PricedLease> leases,
              const policy::ClusterView& view, const Mover& mover)
      : nodes_(nodes), leases_(leases), view_(view), mover_(mover) {
    strategy_.order.resize(nodes.size());
    std::iota(strategy_.order.begin(), strategy_.order.end(), 0);
    best_ = made_by(strategy_);
  }

  UnstrandPlan winner() && {
    if (std::ranges::none_of(strategy_.order, [&](std::size_t node) { return is_hard(node); })) {
      return std::move(best_);
    }
    if (nodes_.size() > 1) {
      try_hard_nodes_first();
      try_closing_leases_that_span_nodes();
    }
    try_closing_gpu_leases();
    best_.cut_short |= nodes_.size() > 1 && std::ranges::any_of(best_.steps, &Remedy::close);
    return std::move(best_);
  }

 private:
  UnstrandPlan made_by(const Strategy& strategy) const {
    return plan_by(strategy, nodes_, leases_, view_, mover_);
  }

  Decimal worth_of_freed(const UnstrandPlan& plan) const {
    Decimal worth;
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      worth += nodes_[node].usd_per_month * plan.nodes[node].freed_gpus;
    }
    return worth;
  }

  void enter(const Strategy& strategy) {
    const auto rank = [&](const UnstrandPlan& plan) {
      return std::pair(plan.lost.attos() - worth_of_freed(plan).attos(), plan.steps.size());
    };
    UnstrandPlan plan = made_by(strategy);
    if (rank(plan) >= rank(best_)) return;
    strategy_ = strategy;
    best_ = std::move(plan);
  }

  // Whether moves did not free all of its GPUs.
  bool is_hard(std::size_t node) const {
    const std::string& name = view_.nodes[nodes_[node].node].name;
    return !best_.nodes[node].why_not.empty() ||
           std::ranges::any_of(best_.steps, [&](const Remedy& step) {
             return step.close && std::ranges::count(step.from, name) > 0;
           });
  }

  // An earlier node's moves may have taken the only room that theirs could use.
  void try_hard_nodes_first() {
    const auto try_first = [&](const auto& goes_first) {
      Strategy other = strategy_;
      std::stable_partition(other.order.begin(), other.order.end(), goes_first);
      if (other.order != strategy_.order) enter(other);
    };
    try_first([&](std::size_t node) { return is_hard(node); });
    for (std::size_t each = 0; nodes_.size() <= kFewStrandedNodes && each < nodes_.size(); ++each) {
      try_first([&](std::size_t node) { return node == each; });
    }
  }

  Strategy closing_first(const UnstrandPlan& plan, bool (*chosen)(const PricedLease&)) const {
    Strategy other = strategy_;
    for (const Remedy& step : plan.steps) {
      if (step.close && chosen(leases_[step.lease])) other.closed_first.insert(step.lease);
    }
    return other;
  }

  // One such closure can make steps on several nodes needless.
  void try_closing_leases_that_span_nodes() {
    if (std::ranges::none_of(leases_, spans_nodes)) return;
    const UnstrandPlan shared = made_by({strategy_.order, {}, Cost::Shared});
    for (const Strategy& other :
         {closing_first(best_, spans_nodes), closing_first(shared, spans_nodes)}) {
      if (!other.closed_first.empty()) enter(other);
    }
  }

  // Their own GPUs are sure income now, so they count as a gain only where nothing else will do.
  void try_closing_gpu_leases() {
    if (std::ranges::none_of(leases_, has_gpus)) return;
    Strategy lenient{strategy_.order, strategy_.closed_first, Cost::LessItsGpus};
    std::erase_if(lenient.order,
                  [&](std::size_t node) { return best_.nodes[node].why_not.empty(); });
    const Strategy other = closing_first(made_by(lenient), has_gpus);
    if (other.closed_first == strategy_.closed_first) return;
    UnstrandPlan plan = made_by(other);
    if (worth_of_freed(plan) > worth_of_freed(best_) &&
        plan.gained + best_.lost > best_.gained + plan.lost) {
      best_ = std::move(plan);
    }
  }

  std::span<const StrandedOn> nodes_;
  std::span<const PricedLease> leases_;
  const policy::ClusterView& view_;
  const Mover& mover_;
  Strategy strategy_;  // The best plan's.
  UnstrandPlan best_;
};

}  // namespace

UnstrandPlan plan_unstrand(std::span<const StrandedOn> nodes, std::span<const PricedLease> leases,
                           const policy::ClusterView& view, const policy::Settings& settings,
                           bool steered) {
  const Mover mover{settings, policy::Rooms(view, settings.reserve), steered};
  return PlanContest(nodes, leases, view, mover).winner();
}

}  // namespace bidgate::advice
