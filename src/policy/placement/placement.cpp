#include "bidgate/policy/placement.h"

#include "bidgate/policy/gpu_pool.h"
#include "problem.h"

namespace bidgate::policy {
namespace {

std::int64_t other_cards_on(const Hardware& hardware, const Service& service) {
  if (!has_architecture(hardware, service) || !has_storage_classes(hardware, service)) {
    return kUnsuited;
  }
  if (service.gpus == 0) return 0;
  const CardCounts cards = count_cards(service, hardware);
  return cards.most_per_replica() < service.gpus ? kUnsuited
                                                 : cards.amd.others + cards.nvidia.others;
}

std::int64_t replicas_that_fit(const Problem& problem, const Piece& piece) {
  std::int64_t left = piece.count;
  for (const Opening& opening : problem.openings()) {
    if (left == 0) break;
    left -= problem.room_for(piece, problem.node(opening.node), {}, left);
  }
  return piece.count - left;
}

// The card is paid for already, so its price does not count.
std::optional<Placement> place(const Problem& problem, Rules rules) {
  const Solution solution = solve(problem, rules, Preference::LeastGpuLoss);
  return solution.placed() ? std::optional(problem.by_service(solution)) : std::nullopt;
}

std::optional<Placement> place_anyhow(const Problem& problem) {
  const Rules rules = problem.rules() & ~kSurgeRule;
  std::optional<Placement> placement = place(problem, rules);
  return placement || rules == 0 ? placement : place(problem, 0);
}

}  // namespace

bool accepts(const Service& service, const Card& installed) {
  const auto satisfied = [&](const Card& wanted) { return satisfies(installed, wanted); };
  return service.cards.empty() || std::ranges::any_of(service.cards, satisfied);
}

bool has_architecture(const Hardware& hardware, const Service& service) {
  return service.architecture.empty() || hardware.architecture.empty() ||
         service.architecture == hardware.architecture;
}

bool has_storage_classes(const Hardware& hardware, const Service& service) {
  return std::ranges::none_of(service.volumes, [&](const Volume& volume) {
    return volume.persistent() &&
           std::ranges::count(hardware.storage_classes, volume.storage_class) == 0;
  });
}

bool has_persistent_class(const Hardware& hardware) {
  return std::ranges::any_of(hardware.storage_classes,
                             [](const std::string& name) { return Volume{name}.persistent(); });
}

bool suits(const Hardware& hardware, const Service& service) {
  return other_cards_on(hardware, service) != kUnsuited;
}

std::vector<std::int64_t> other_cards(const Service& service, const ClusterView& view) {
  std::vector<std::int64_t> by_hardware;
  by_hardware.reserve(view.hardware.size());
  for (const Hardware& hardware : view.hardware) {
    by_hardware.push_back(other_cards_on(hardware, service));
  }
  return by_hardware;
}

Solution solve(const Problem& problem, Rules rules, Preference preference,
               std::span<const Assignment> plan) {
  const Piece& largest = problem.pieces().front();
  if (replicas_that_fit(problem, largest) < largest.count) return {};
  Solution greedy = place_greedily(problem, rules, preference, plan);
  if (!greedy.placed() && !plan.empty()) greedy = place_greedily(problem, rules, preference, {});
  const bool one_replica = problem.piece_count(rules) == 1 && largest.count == 1;
  return greedy.placed() || one_replica ? greedy : search(problem, rules);
}

std::optional<Placement> place_by_the_rules(const Order& order, const Trial& trial,
                                            const Settings& settings) {
  const Problem problem(order, trial, settings);
  return place(problem, problem.rules() & ~kSurgeRule);
}

std::optional<Placement> place_won(const Order& order, const Trial& trial,
                                   const Settings& settings) {
  return place_anyhow(Problem(order, trial, settings));
}

Placement place_what_fits(const Service& service, const Trial& trial, const Settings& settings) {
  Order order{.services = {service}};
  const Problem whole(order, trial, settings);
  const std::int64_t fitting = replicas_that_fit(whole, whole.pieces().front());
  if (fitting == 0) return {};
  order.services.front().count = fitting;
  return (fitting == service.count ? place_anyhow(whole) : place_won(order, trial, settings))
      .value_or(Placement{});
}

}  // namespace bidgate::policy
