#include "check_survey.h"

#include "bidgate/advice/changes.h"
#include "bidgate/text/field.h"

namespace bidgate::cli {
namespace {

using text::Field;

constexpr std::ptrdiff_t kMostOfAList = 16;

// With the usual places, however many the provider wrote.
api::Quote as_shown(const api::Money& price, const api::Money& usd_per_month) {
  return api::quote_of({price.amount, usd_per_month.amount}, Order{});
}

// The tenant's own draft with a suggestion's figures. Names and layout are never the provider's.
std::optional<Draft> read_suggestion(const api::Json& sdl, Draft draft) {
  const Draft theirs = akash::read_sdl(text::parse_json(sdl.text)).groups.front().draft;
  if (!advice::same_layout(draft, theirs)) return std::nullopt;
  for (std::size_t i = 0; i < draft.entries.size(); ++i) {
    SdlEntry& entry = draft.entries[i];
    Service service = theirs.order.services[i];
    if (theirs.entries[i].profile != entry.profile || service.ips > std::ssize(entry.ips) ||
        service.count < std::ssize(entry.services)) {
      return std::nullopt;
    }
    service.endpoints = draft.order.services[i].endpoints;
    // An older daemon drops these.
    service.architecture = draft.order.services[i].architecture;
    service.interconnect_group = draft.order.services[i].interconnect_group;
    draft.order.services[i] = std::move(service);
    entry.amount = theirs.entries[i].amount;
  }
  draft.order.denom = theirs.order.denom;
  draft.order.max_price = sdl_max_price(draft);
  return draft;
}

void add_suggestion(api::SurveyAdvice& said, std::vector<Draft>& suggested, const Draft& draft,
                    Draft changed) {
  said.suggestions.push_back({advice::changes_between(draft, changed).message});
  suggested.push_back(std::move(changed));
}

api::SurveyAdvice read_advice(const api::Advice& theirs, const Draft& draft,
                              std::vector<Draft>& suggested) {
  api::SurveyAdvice said{.why_no_change = theirs.why_no_change};
  if (theirs.last_resort) said.last_resort = {theirs.last_resort->message};
  if (!theirs.suggestions) return said;
  for (const api::Suggestion& suggestion : api::first_of(*theirs.suggestions, kMostOfAList)) {
    auto changed = suggestion.sdl ? read_suggestion(*suggestion.sdl, draft) : std::nullopt;
    if (changed && *changed != draft) add_suggestion(said, suggested, draft, std::move(*changed));
  }
  return said;
}

GroupAnswer read_group(const Field& group, const Draft& draft) {
  const api::Verdict verdict = api::from_json<api::CheckedGroup>(group).verdict;
  const api::Decision& decision = verdict.decision;
  GroupAnswer answer{{.bid = decision.bid,
                      .reasons = api::first_of(decision.reasons, kMostOfAList),
                      .notes = api::first_of(verdict.notes, kMostOfAList)}};
  std::vector<std::string>& notes = answer.said.notes;
  std::erase(notes, verdict.advice.why_no_change);
  // An older daemon ignores the owner in silence.
  if (verdict.owner.value_or("") != draft.order.owner &&
      std::ranges::count(notes, api::kOwnerNotChecked) == 0) {
    notes.emplace_back(api::kOwnerNotChecked);
  }
  if (decision.bid) {
    if (!decision.price) group["price"].fail("is missing");
    if (!decision.usd_per_month) group["usd_per_month"].fail("is missing");
    const api::Quote quote = as_shown(*decision.price, *decision.usd_per_month);
    answer.said.quote = quote;
    if (const auto& range = verdict.price_range) {
      answer.said.price_range = {quote, as_shown(range->max.price, range->max.usd_per_month)};
    }
  }
  answer.said.advice = read_advice(verdict.advice, draft, answer.suggested);
  if (const auto& enforced = verdict.if_enforced) {
    std::vector<Draft> unranked;  // They bring no more bids today.
    answer.said.if_enforced = {enforced->decision.bid,
                               api::first_of(enforced->decision.reasons, kMostOfAList),
                               read_advice(enforced->advice, draft, unranked)};
  }
  return answer;
}

GroupAnswer judge_room(const RoomOnly& room, const Draft& draft) {
  const std::vector<api::Reason> reasons = api::reasons_of(room.reasons(draft));
  GroupAnswer answer{{.room_only = true, .fits = reasons.empty(), .reasons = reasons}};
  if (reasons.empty()) return answer;
  advice::Suggestions changes = room.changes_that_fit(draft);
  api::SurveyAdvice& said = answer.said.advice;
  for (advice::Suggestion& one : changes.found)
    add_suggestion(said, answer.suggested, draft, std::move(one.draft));
  if (!changes.why_none.empty()) said.why_no_change = changes.why_none;
  if (changes.last_resort) said.last_resort = {changes.last_resort->message};
  return answer;
}

void read_reply(const Reply& reply, const std::vector<akash::SdlGroup>& groups,
                ProviderAnswer& answer) {
  if (reply.status) {
    const RoomOnly& room = answer.room_only.emplace(*reply.status);
    for (const akash::SdlGroup& group : groups)
      answer.groups.push_back(judge_room(room, group.draft));
  } else if (reply.answer) {
    const Field list = Field(*reply.answer)["groups"];
    const std::vector<Field> items = list.items();
    if (items.size() != groups.size()) list.fail("does not match the SDL's placements");
    for (std::size_t i = 0; i < groups.size(); ++i) {
      answer.groups.push_back(read_group(items[i], groups[i].draft));
    }
  }
}

}  // namespace

std::vector<ProviderAnswer> check_everywhere(const std::vector<akash::SdlGroup>& groups,
                                             const std::vector<Provider>& providers,
                                             Duration timeout, Suggest suggest) {
  const bool first_round = suggest == Suggest::Yes;
  std::string path = first_round ? "/v1/check" : "/v1/check?suggest=false";
  if (!groups.empty() && !groups.front().draft.order.owner.empty()) {
    path += (first_round ? "?owner=" : "&owner=") + groups.front().draft.order.owner;
  }
  const std::vector<Reply> replies =
      ask(providers, {path, akash::write_sdl(groups), "groups", timeout, first_round});
  std::vector<ProviderAnswer> answers;
  for (std::size_t i = 0; i < providers.size(); ++i) {
    ProviderAnswer& answer = answers.emplace_back(ProviderAnswer{providers[i], replies[i].error});
    try {
      read_reply(replies[i], groups, answer);
    } catch (const InputError& error) {
      answer = {providers[i], std::string("unreadable answer: ") + error.what()};
    }
  }
  return answers;
}

}  // namespace bidgate::cli
