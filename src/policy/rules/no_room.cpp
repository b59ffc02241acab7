#include "no_room.h"

#include <fmt/core.h>

#include <map>

namespace bidgate::policy {
namespace {

constexpr std::array kRulesInOrder{kReserveRule, kStrandRule, kHeadroomRule, kSurgeRule};

// "8 idle a100 GPUs".
std::string idle_gpus_on(const NodeView& node, std::int64_t idle, const ClusterView& view) {
  const std::vector<InstalledCards>& cards = view.hardware[node.hardware].cards;
  const std::string model = cards.size() == 1 ? cards.front().card.model + " " : "";
  return fmt::format("{} idle {}GPU{}", idle, model, idle == 1 ? "" : "s");
}

// The bare figure, where the unit follows anyway: "54" or "20Gi".
std::string figure(Resource resource, std::int64_t amount) {
  amount = std::max<std::int64_t>(amount, 0);
  if (resource == Resource::Pods) return std::to_string(amount);
  return resource == Resource::Cpu ? format_cpus(amount) : format_bytes(amount);
}

Reason reserve_reason(const Room& room, const Resources& share, const std::string& gpus) {
  const Resource resource = stranded_gpus(room.after(share)).scarcest;
  const std::int64_t headroom = room.headroom[resource];
  std::string message = fmt::format(
      "{} would leave {} of the {} reserved for {}", describe(resource, share[resource]),
      figure(resource, room.available[resource] - share[resource] - headroom),
      describe(resource, room.reserved(resource)), gpus);
  if (room.reserved(resource) < room.per_gpu[resource] * room.idle_gpus) {
    message += ", beside what bids on them hold";
  }
  if (headroom > 0) message += fmt::format(", after {} of headroom", figure(resource, headroom));
  return {ReasonCode::GpuReserve, message};
}

Reason strand_reason(const Room& room, const Resources& share, const std::string& gpus) {
  const GpuFraction after = stranded_gpus(room.after(share));
  const double rise = after.approximate() - stranded_gpus(room).approximate();
  return {ReasonCode::StrandsGpus,
          fmt::format("{} with {} would strand {:.3g} more of {}, which need {} each",
                      describe(Resource::Gpu, share.gpus),
                      describe(after.scarcest, share[after.scarcest]), rise, gpus,
                      describe(after.scarcest, room.per_gpu[after.scarcest]))};
}

Reason headroom_reason(const Room& room, const Resources& share) {
  const Resources left = room.available - share;
  const Resource resource = *std::find_if(kAllResources.begin(), kAllResources.end(),
                                          [&](Resource r) { return left[r] < room.headroom[r]; });
  return {ReasonCode::UpdateHeadroom,
          fmt::format("{} would leave {} of the {} that a node keeps free for updates",
                      describe(resource, share[resource]), figure(resource, left[resource]),
                      describe(resource, room.headroom[resource]))};
}

// Tenants read reasons too, so this gives the amount and not that it is some lease's.
Reason surge_reason(const Resources& largest) {
  return {ReasonCode::UpdateHeadroom,
          fmt::format(
              "no node would be left with the {} and {} that the cluster keeps free for updates",
              describe(Resource::Cpu, largest.cpu_millis),
              describe(Resource::Memory, largest.memory_bytes))};
}

// How a placement that was made without the rule breaks it.
std::optional<Reason> breach(const Problem& problem, Rules rule, const Solution& solution) {
  const ClusterView& view = problem.view();
  if (rule == kSurgeRule) return surge_reason(problem.pieces().back().request);

  std::map<NodeId, Resources> shares;
  for (const Assignment& assignment : solution.assignments) {
    const Piece& piece = problem.pieces()[assignment.service];
    if (!piece.surge_copy()) shares[assignment.node] += piece.request * assignment.replicas;
  }
  for (const Assignment& assignment : solution.assignments) {
    const NodeView& node = view.nodes[assignment.node];
    const Room room = problem.rooms().of(node);
    const Resources& share = shares[assignment.node];
    if (problem.keeps(rule, room, share)) continue;
    if (rule == kHeadroomRule) return headroom_reason(room, share);
    if (rule == kReserveRule) {
      Reason reason = reserve_reason(room, share, idle_gpus_on(node, room.idle_gpus, view));
      if (problem.rooms().follow_demand()) {
        const Resource resource = stranded_gpus(room.after(share)).scarcest;
        reason.message +=
            fmt::format(": each keeps {}, {}", describe(resource, room.per_gpu[resource]),
                        problem.rooms().why(node, resource));
      }
      return reason;
    }
    const Room outcome = *room_where_it_strands(room, share, problem.max_stranded_per_gpu());
    Reason reason = strand_reason(outcome, share, idle_gpus_on(node, outcome.idle_gpus, view));
    if (!(room.available + node.held).fits_in(outcome.available) && node.leaving.empty())
      reason.message += ", if open bids win";
    if (problem.rooms().follow_demand()) {
      const Resource resource = stranded_gpus(outcome.after(share)).scarcest;
      reason.message += ": " + problem.rooms().why_guarded(node, resource);
    }
    return reason;
  }
  return std::nullopt;
}

Reason search_limit_reason() {
  return {ReasonCode::SearchLimit,
          "the order may fit, but the search for a placement reached its bound"};
}

}  // namespace

std::vector<Reason> explain_breaches(const Problem& problem, const Solution& solution) {
  std::vector<Reason> reasons;
  for (const Rules rule : {kReserveRule, kStrandRule, kHeadroomRule}) {
    if ((problem.rules() & rule) == 0) continue;
    if (auto reason = breach(problem, rule, solution)) reasons.push_back(std::move(*reason));
  }
  return reasons;
}

std::vector<Reason> explain_no_room(const Order& order, const Problem& problem,
                                    Solution::Status status) {
  if (status == Solution::Status::GaveUp) return {search_limit_reason()};

  // A rule is to blame if it is in a set of rules that cannot all be kept, while any fewer can.
  // Counting up meets each set after its subsets.
  const Rules all = problem.rules();
  std::map<Rules, Solution> placed;
  std::map<Rules, Reason> blamed;
  for (Rules rules = 0; rules <= all; ++rules) {
    const auto fewer_can_be_kept = [&](Rules rule) {
      return (rules & rule) == 0 || placed.contains(rules & ~rule);
    };
    if ((rules & ~all) != 0 ||
        !std::all_of(kRulesInOrder.begin(), kRulesInOrder.end(), fewer_can_be_kept)) {
      continue;
    }
    Solution solution = rules == all ? Solution{} : solve(problem, rules, Preference::MostCpu);
    if (solution.placed()) {
      placed.emplace(rules, std::move(solution));
    } else if (solution.status == Solution::Status::Impossible) {
      if (rules == 0) return {explain_no_fit(order, problem)};
      for (const Rules rule : kRulesInOrder) {
        if ((rules & rule) == 0 || blamed.contains(rule)) continue;
        if (auto reason = breach(problem, rule, placed.at(rules & ~rule))) {
          blamed.emplace(rule, std::move(*reason));
        }
      }
    }
  }

  std::vector<Reason> reasons;
  for (const Rules rule : kRulesInOrder) {
    if (blamed.contains(rule)) reasons.push_back(std::move(blamed.at(rule)));
  }
  if (reasons.empty()) reasons.push_back(search_limit_reason());
  return reasons;
}

}  // namespace bidgate::policy
