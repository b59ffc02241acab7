#include "bidgate/api/check.h"

#include "bidgate/akash/order_json.h"

namespace bidgate::api {

CheckedGroup checked_group(const akash::SdlGroup& group, const advice::Verdict& verdict,
                           const advice::Suggestions& suggestions,
                           const policy::ClusterView* view) {
  const Order& order = verdict.order;
  Verdict answer{.decision = decision_of(order, verdict.decision, view), .notes = verdict.notes};
  if (verdict.dearest) {
    answer.price_range = {quote_of(*verdict.decision.price, order),
                          quote_of(*verdict.dearest, order)};
  }
  if (!verdict.decision.bid) answer.suggestions.emplace();
  for (const advice::Suggestion& found : suggestions.found) {
    Suggestion suggestion{
        found.message, quote_of(found.price, found.order), {akash::order_json(found.order)}};
    if (found.draft.from_sdl())
      suggestion.sdl = Json{akash::write_sdl({{group.name, found.draft}})};
    answer.suggestions.value().push_back(std::move(suggestion));
  }
  if (!suggestions.complete)
    answer.notes.emplace_back("the search for suggestions ran out of time");

  CheckedGroup checked{group.name, std::move(answer), {}, {akash::order_json(order)}};
  for (std::size_t service = 0; service < group.draft.entries.size(); ++service) {
    checked.services.push_back(service_name(group.draft, service));
  }
  return checked;
}

}  // namespace bidgate::api
