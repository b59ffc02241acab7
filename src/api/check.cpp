#include "bidgate/api/check.h"

#include "bidgate/akash/order_json.h"
#include "bidgate/akash/sdl_lines.h"

namespace bidgate::api {
namespace {

Suggestion suggestion_of(const akash::SdlGroup& group, const advice::Suggestion& found) {
  Suggestion suggestion{
      found.message, quote_of(found.price, found.order), {akash::order_json(found.order)}};
  if (found.draft.from_sdl()) {
    suggestion.sdl = Json{akash::write_sdl({{group.name, found.draft}})};
    suggestion.paste = akash::changed_lines(group, found.draft);
  }
  return suggestion;
}

Advice advice_of(const akash::SdlGroup& group, const advice::Suggestions& suggestions) {
  std::vector<Suggestion> found;
  found.reserve(suggestions.found.size());
  for (const advice::Suggestion& one : suggestions.found)
    found.push_back(suggestion_of(group, one));
  Advice said{std::move(found)};
  if (!suggestions.why_none.empty()) said.why_no_change = suggestions.why_none;
  if (suggestions.last_resort) said.last_resort = suggestion_of(group, *suggestions.last_resort);
  return said;
}

}  // namespace

IfEnforced if_enforced(const akash::SdlGroup& group, const advice::Verdict& verdict,
                       const advice::Suggestions& suggestions, const policy::ClusterView* view) {
  return {decision_of(verdict.order, verdict.decision, view), advice_of(group, suggestions)};
}

CheckedGroup checked_group(const akash::SdlGroup& group, const advice::Verdict& verdict,
                           const advice::Suggestions& suggestions,
                           const policy::ClusterView* view) {
  const Order& order = verdict.order;
  Verdict answer{.decision = decision_of(order, verdict.decision, view), .notes = verdict.notes};
  if (verdict.dearest) {
    answer.price_range = {quote_of(*verdict.decision.price, order),
                          quote_of(*verdict.dearest, order)};
  }
  if (!verdict.decision.bid) answer.advice = advice_of(group, suggestions);
  if (!order.owner.empty()) answer.owner = order.owner;
  if (!suggestions.complete && suggestions.why_none != advice::kNoTimeLeft)
    answer.notes.emplace_back("the search for suggestions ran out of time");
  if (!suggestions.why_none.empty()) answer.notes.push_back(suggestions.why_none);

  CheckedGroup checked{group.name, std::move(answer), {}, {akash::order_json(order)}};
  for (std::size_t service = 0; service < group.draft.entries.size(); ++service) {
    checked.services.push_back(service_name(group.draft, service));
  }
  return checked;
}

}  // namespace bidgate::api
