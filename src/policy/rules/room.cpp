// An order must fit, and keep the GPU reserve and the headroom of each node that it goes on.

#include "room.h"

namespace bidgate::policy {
namespace {

constexpr std::array kRulesInOrder{kReserveRule, kStrandRule, kHeadroomRule, kSurgeRule};

IdleGpus idle_gpus_on(const NodeView& node, const Room& room, const ClusterView& view) {
  const std::vector<InstalledCards>& cards = view.hardware[node.hardware].cards;
  return {room.idle_gpus, cards.size() == 1 ? cards.front().card.model : ""};
}

Refusal reserve_refusal(const Problem& problem, const NodeView& node, const Resources& share) {
  const Room room = problem.rooms().of(node);
  const Resource resource = stranded_gpus(room.after(share)).scarcest;
  const std::int64_t headroom = room.headroom[resource];
  Refusal refusal = says::kTakesGpuReserve(
      {resource, share[resource]},
      {resource, room.available[resource] - share[resource] - headroom},
      {resource, room.reserved(resource)}, idle_gpus_on(node, room, problem.view()));
  if (room.reserved(resource) < room.per_gpu[resource] * room.idle_gpus)
    refusal += says::kBesideBids();
  if (headroom > 0) refusal += says::kAfterHeadroom({resource, headroom});
  if (problem.rooms().follow_demand()) {
    refusal +=
        says::kEachKeeps({resource, room.per_gpu[resource]}, problem.rooms().why(node, resource));
  }
  return refusal;
}

Refusal strand_refusal(const Problem& problem, const NodeView& node, const Resources& share) {
  const Room room = problem.rooms().of(node);
  const Room outcome = *room_where_it_strands(room, share, problem.max_stranded_per_gpu());
  const GpuFraction after = stranded_gpus(outcome.after(share));
  const Resource resource = after.scarcest;
  Refusal refusal = says::kStrandsGpus({Resource::Gpu, share.gpus}, {resource, share[resource]},
                                       after.approximate() - stranded_gpus(outcome).approximate(),
                                       idle_gpus_on(node, outcome, problem.view()),
                                       {resource, outcome.per_gpu[resource]});
  if (!(room.available + node.held).fits_in(outcome.available) && node.leaving.empty()) {
    refusal += says::kIfBidsWin();
  }
  if (problem.rooms().follow_demand()) {
    refusal += says::kGuardedAs(problem.rooms().why_guarded(node, resource));
  }
  return refusal;
}

Refusal headroom_refusal(const Room& room, const Resources& share) {
  const Resources left = room.available - share;
  const Resource resource =
      *std::ranges::find_if(kAllResources, [&](Resource r) { return left[r] < room.headroom[r]; });
  return says::kTakesHeadroom({resource, share[resource]}, {resource, left[resource]},
                              {resource, room.headroom[resource]});
}

// How a placement that was made without the rule breaks it.
std::optional<Refusal> breach(const Problem& problem, Rules rule, const Solution& solution) {
  if (rule == kSurgeRule) {
    const Resources& largest = problem.pieces().back().request;
    return says::kLeavesNoSurgeRoom({Resource::Cpu, largest.cpu_millis},
                                    {Resource::Memory, largest.memory_bytes});
  }
  std::map<NodeId, Resources> shares;
  for (const Assignment& assignment : solution.assignments) {
    const Piece& piece = problem.pieces()[assignment.service];
    if (!piece.surge_copy()) shares[assignment.node] += piece.request * assignment.replicas;
  }
  for (const Assignment& assignment : solution.assignments) {
    const NodeView& node = problem.node(assignment.node);
    const Room room = problem.rooms().of(node);
    const Resources& share = shares[assignment.node];
    if (problem.keeps(rule, room, share)) continue;
    if (rule == kHeadroomRule) return headroom_refusal(room, share);
    return (rule == kReserveRule ? reserve_refusal : strand_refusal)(problem, node, share);
  }
  return std::nullopt;
}

// Each rule for a node that this placement breaks.
std::vector<Refusal> explain_breaches(const Problem& problem, const Solution& solution) {
  std::vector<Refusal> refusals;
  for (const Rules rule : {kReserveRule, kStrandRule, kHeadroomRule}) {
    if ((problem.rules() & rule) == 0) continue;
    if (auto refusal = breach(problem, rule, solution)) refusals.push_back(std::move(*refusal));
  }
  return refusals;
}

// Why the order cannot be placed: it does not fit, or each rule that stands in its way.
std::vector<Refusal> explain_no_room(const Problem& problem, Solution::Status status) {
  if (status == Solution::Status::GaveUp) return {says::kSearchGaveUp()};

  // A rule is to blame if it is in a set of rules that cannot all be kept, while any fewer can.
  // Counting up meets each set after its subsets.
  const Rules all = problem.rules();
  std::map<Rules, Solution> placed;
  std::map<Rules, Refusal> blamed;
  for (Rules rules = 0; rules <= all; ++rules) {
    const auto fewer_can_be_kept = [&](Rules rule) {
      return (rules & rule) == 0 || placed.contains(rules & ~rule);
    };
    if ((rules & ~all) != 0 || !std::ranges::all_of(kRulesInOrder, fewer_can_be_kept)) continue;
    Solution solution = rules == all ? Solution{} : solve(problem, rules, Preference::MostCpu);
    if (solution.placed()) {
      placed.emplace(rules, std::move(solution));
    } else if (solution.status == Solution::Status::Impossible) {
      if (rules == 0) return {explain_no_fit(problem)};
      for (const Rules rule : kRulesInOrder) {
        if ((rules & rule) == 0 || blamed.contains(rule)) continue;
        if (auto refusal = breach(problem, rule, placed.at(rules & ~rule))) {
          blamed.emplace(rule, std::move(*refusal));
        }
      }
    }
  }

  std::vector<Refusal> refusals;
  for (const Rules rule : kRulesInOrder) {
    if (blamed.contains(rule)) refusals.push_back(std::move(blamed.at(rule)));
  }
  if (refusals.empty()) refusals.push_back(says::kSearchGaveUp());
  return refusals;
}

}  // namespace

void check_room_on_nodes(const Case& asked, Findings& findings) {
  const Problem problem(asked.order, asked.trial, asked.settings, asked.request.effort);
  const Solution allowed =
      solve(problem, problem.rules(), Preference::CheapestCard, asked.request.plan);
  if (!allowed.placed() && !asked.explain) return findings.refuse({});
  if (!allowed.placed()) findings.refusals = explain_no_room(problem, allowed.status);
  findings.placement = problem.by_service(allowed);

  const auto has_choice = [](const Piece& piece) { return !piece.dearness.empty(); };
  if (std::ranges::none_of(problem.pieces(), has_choice) || findings.has(ReasonCode::NoCapacity)) {
    return;
  }
  const std::optional<bool> cheap_enough = affordable(asked, findings.placement);
  if (!cheap_enough || (allowed.placed() && *cheap_enough)) return;
  // If a card that is cheap enough fits, it is a rule that stands in the way, and not the price.
  const Solution fitting = solve(problem, 0, Preference::CheapestCard);
  if (!fitting.placed()) return;
  findings.placement = problem.by_service(fitting);
  if (allowed.placed() && *affordable(asked, findings.placement)) {
    findings.refusals = explain_breaches(problem, fitting);
  }
}

}  // namespace bidgate::policy
