// An order must fit, and keep the GPU reserve and the headroom of each node that it goes on.

#include "room.h"

namespace bidgate::policy {

void place_or_refuse(const Case& asked, const Problem& problem, Findings& findings) {
  const Solution allowed =
      solve(problem, problem.rules(), Preference::CheapestCard, asked.request.plan);
  if (!allowed.placed() && !asked.explain) return findings.refuse({});
  if (!allowed.placed()) findings.refusals = explain_no_room(asked.order, problem, allowed.status);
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

void check_room_on_nodes(const Case& asked, Findings& findings) {
  place_or_refuse(asked, Problem(asked.order, asked.trial, asked.settings, asked.request.effort),
                  findings);
}

}  // namespace bidgate::policy
