#include "bidgate/policy/decide.h"

#include "placement/problem.h"
#include "rules/table.h"

namespace bidgate::policy {

Decision decide(const Order& order, const Trial& trial, const Settings& settings,
                const Request& request) try {
  if (settings.mode == Mode::Paused) return {.reasons = {in_words(says::kPaused())}};
  const Case asked{order, trial, settings, request};
  const bool trusted = trial.view().doubt.empty();
  Findings findings;
  if (!trusted) findings.refuse(says::kViewInDoubt(trial.view().doubt));

  bool declined = false;
  for (const Rule& rule : kRules) {
    if (rule.reads == Reads::Nodes && !trusted) continue;
    const std::size_t before = findings.refusals.size();
    rule.test(asked, findings);
    declined = declined || (findings.refusals.size() > before && rule.force == Force::Always);
  }

  Decision decision{findings.refusals.empty() || (settings.mode == Mode::Observe && !declined)};
  for (const Refusal& refusal : findings.refusals) decision.reasons.push_back(in_words(refusal));
  decision.price = findings.price;
  if (findings.refusals.empty()) decision.placement = std::move(findings.placement);
  return decision;
} catch (const SearchTooLong&) {
  return {.reasons = {in_words(says::kSearchGaveUp())}};
}

bool passes(const Order& order, const Trial& trial, const Settings& settings,
            const Request& request) try {
  if (settings.mode == Mode::Paused || !trial.view().doubt.empty()) return false;
  const Case asked{order, trial, settings, request, /*explain=*/false};
  Findings findings;
  // The quickest first.
  for (const Reads reads : {Reads::Order, Reads::Nodes, Reads::Plan}) {
    for (const Rule& rule : kRules) {
      if (rule.reads == reads && findings.refusals.empty()) rule.test(asked, findings);
    }
  }
  return findings.refusals.empty();
} catch (const SearchTooLong&) {
  return false;
}

bool passes_without_holds(const Order& order, const Trial& trial, const Settings& settings,
                          Request request) {
  request.owner_has = (request.owner_has - request.owner_holds).at_least_zero();
  return passes(order, trial.without_holds(), settings, request);
}

std::vector<Refusal> lack_of_room(const Order& order, const Trial& trial,
                                  const Settings& settings) try {
  const Case asked{order, trial, settings, {.purpose = Purpose::Check}};
  const Problem problem(order, trial, settings, Effort::Full);
  Findings findings;
  if (const Solution any = solve(problem, 0, Preference::MostCpu); !any.placed()) {
    findings.refuse(any.status == Solution::Status::GaveUp
                        ? says::kSearchGaveUp()
                        : explain_no_fit(problem, /*find_nearest=*/true));
  }
  check_provider_has_room(asked, findings);
  check_storage_and_ips_are_free(asked, findings);
  return std::move(findings.refusals);
} catch (const SearchTooLong&) {
  return {says::kSearchGaveUp()};
}

}  // namespace bidgate::policy
