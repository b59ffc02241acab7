#include "one_plan.h"

#include <map>
#include <utility>

#include "bidgate/advice/node_index.h"
#include "node_search.h"

namespace bidgate::advice {
namespace {

using policy::NodeId;

// For a whole plan, and shared among its nodes. A landing costs a pass over the cluster.
constexpr std::int64_t kSearchSteps = 200'000;
constexpr std::int64_t kNodesPassedInLandings = 4'000'000;
constexpr std::int64_t kLeastNodesInALanding = 200;
// Nine times what Kubernetes allows on a node by default.
constexpr std::size_t kMostPodsOfANode = 1000;

void add_once(std::vector<std::string>& names, const std::string& name) {
  if (std::ranges::count(names, name) == 0) names.push_back(name);
}

// One plan, made node by node.
class Unstrander {
 public:
  Unstrander(std::span<const StrandedOn> nodes, std::span<const PricedLease> leases,
             const policy::ClusterView& view, const Mover& mover)
      : nodes_(nodes), leases_(leases), mover_(mover), trial_(view) {
    const NodeIndex index(view);
    for (const PricedLease& lease : leases) {
      for (const Pod& pod : lease.running.pods) {
        const std::optional<NodeId> id = index.find(pod.node);
        if (!id) continue;
        if (!pod.stopping() && !lease.running.lease.closing) {
          seats_[&pod] = *id;
        } else if (pod.request.gpus == 0 || !pod.stopping()) {  // The view allows for the others.
          seat(pod, trial_.change(*id), -1);
        }
      }
    }
    for (const StrandedOn& node : nodes) once_stopped_.push_back(shortage_on(node.node).stranded());
  }

  UnstrandPlan plan(const Strategy& strategy) && {
    for (const std::size_t lease : strategy.closed_first) close(lease);
    for (const std::size_t index : strategy.order) relieve(nodes_[index], strategy.cost);
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
      plan_.gained += plan_.nodes.emplace_back(relief_of(index)).gained;
    }
    return std::move(plan_);
  }

 private:
  Shortage shortage_on(NodeId id) const { return {trial_.node(id), trial_.view(), mover_.rooms}; }

  std::vector<Tenancy> tenancies_on(const StrandedOn& node, Cost cost) const {
    std::vector<Tenancy> tenancies;
    std::size_t pods = 0;
    for (std::size_t lease = 0; lease < leases_.size(); ++lease) {
      const auto& [running, usd_per_month] = leases_[lease];
      Tenancy tenancy{lease, {}, usd_per_month};
      std::int64_t gpus = 0;
      for (const Pod& pod : running.pods) {
        if (pod.node != trial_.node(node.node).name) continue;
        const auto seated = seats_.find(&pod);
        if (seated == seats_.end() || seated->second != node.node) continue;
        tenancy.pods.push_back(&pod);
        gpus += pod.request.gpus;
      }
      if (tenancy.pods.empty() || pods + tenancy.pods.size() > kMostPodsOfANode) continue;
      pods += tenancy.pods.size();
      if (cost == Cost::Shared) {
        tenancy.cost = Decimal::from_attos(usd_per_month.attos() / std::ssize(running.pods)) *
                       std::ssize(tenancy.pods);
      } else if (cost == Cost::LessItsGpus) {
        tenancy.cost = usd_per_month - std::min(usd_per_month, node.usd_per_month * gpus);
      }
      tenancies.push_back(std::move(tenancy));
    }
    return tenancies;
  }

  void relieve(const StrandedOn& node, Cost cost) {
    const std::int64_t cluster = std::max<std::int64_t>(trial_.node_count(), kLeastNodesInALanding);
    const SearchEffort effort{kSearchSteps / std::ssize(nodes_),
                              kNodesPassedInLandings / cluster / std::ssize(nodes_)};
    trial_.change(node.node).exclusion = Exclusion::Tainted;
    const Evictions evictions = best_evictions(shortage_on(node.node), node.usd_per_month,
                                               tenancies_on(node, cost), mover_, trial_, effort);
    plan_.cut_short |= evictions.cut_short;
    for (const Eviction& each : evictions.chosen) {
      each.pod == nullptr ? close(each.lease) : move(each.lease, *each.pod);
    }
    trial_.change(node.node).exclusion = Exclusion::None;
  }

  void move(std::size_t lease, const Pod& pod) {
    const std::optional<Landing> landing = mover_.land(pod, trial_);
    if (!landing) return;
    seat(pod, trial_.change(std::exchange(seats_.at(&pod), landing->node)), -1);
    std::vector<Remedy>& steps = plan_.steps;
    if (steps.empty() || steps.back().lease != lease || steps.back().from.front() != pod.node) {
      steps.push_back({.lease = lease, .from = {pod.node}});
    }
    Remedy& step = steps.back();
    step.pods.push_back(pod.name);
    step.unguarded |= landing->unguarded;
    add_once(step.to, trial_.node(landing->node).name);
    for (const NodeId id : landing->avoided) add_once(step.avoided, trial_.node(id).name);
    for (const std::string& name : step.to) std::erase(step.avoided, name);
  }

  void close(std::size_t lease) {
    Remedy& step = plan_.steps.emplace_back(Remedy{.lease = lease, .close = true});
    plan_.lost += leases_[lease].usd_per_month;
    for (const Pod& pod : leases_[lease].running.pods) {
      const auto seated = seats_.extract(&pod);
      if (!seated) continue;
      add_once(step.from, trial_.node(seated.mapped()).name);
      seat(pod, trial_.change(seated.mapped()), -1);
      closed_gpus_[seated.mapped()] += pod.request.gpus;
    }
  }

  Relief relief_of(std::size_t index) {
    const StrandedOn& node = nodes_[index];
    const Shortage shortage = shortage_on(node.node);
    const std::int64_t left = shortage.stranded();
    const std::int64_t freed = std::max<std::int64_t>(once_stopped_[index] - left, 0);
    Relief relief{freed, node.usd_per_month * (freed > 0 ? freed + closed_gpus_[node.node] : 0)};
    if (freed >= node.gpus) return relief;
    Resources tenants;
    for (const auto& [pod, id] : seats_) tenants += id == node.node ? pod->request : Resources{};
    tenants.gpus = 0;
    if (left == 0) {
      relief.why_not = "pods that are stopping will free them";
    } else if (shortage.stranded(trial_.node(node.node).pending) < left) {
      relief.why_not = "pods that are on their way take the room, so ask again when they have come";
    } else if (shortage.stranded(tenants) >= left) {
      relief.why_not = "the room goes to pods that are no lease's, or to the update headroom";
    } else {
      relief.why_not = "its leases cannot move, and closing them would lose more than it gained";
    }
    return relief;
  }

  std::span<const StrandedOn> nodes_;
  std::span<const PricedLease> leases_;
  const Mover& mover_;
  policy::Trial trial_;
  std::map<const Pod*, NodeId> seats_;      // Where each pod is by now.
  std::vector<std::int64_t> once_stopped_;  // By node: what stays stranded if nothing is done.
  std::map<NodeId, std::int64_t> closed_gpus_;
  UnstrandPlan plan_;
};

}  // namespace

UnstrandPlan plan_by(const Strategy& strategy, std::span<const StrandedOn> nodes,
                     std::span<const PricedLease> leases, const policy::ClusterView& view,
                     const Mover& mover) {
  return Unstrander(nodes, leases, view, mover).plan(strategy);
}

}  // namespace bidgate::advice
