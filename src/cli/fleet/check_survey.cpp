#include "check_survey.h"

#include "ask.h"
#include "bidgate/text/field.h"

namespace bidgate::cli {
namespace {

using text::Field;

constexpr std::size_t kMostOfAList = 16;

std::vector<Field> first_items(const Field& list) {
  std::vector<Field> items = list.items();
  if (items.size() > kMostOfAList) items.erase(items.begin() + kMostOfAList, items.end());
  return items;
}

Quote read_quote(const Field& holder) {
  return {holder["price"].decimal(), holder["usd_per_month"].decimal()};
}

// The tenant's own draft with a suggestion's figures. Names and layout are never the provider's.
std::optional<Draft> read_suggestion(const Field& sdl, Draft draft) {
  const Draft theirs = akash::read_sdl(sdl.value()).groups.front().draft;
  if (!advice::same_layout(draft, theirs)) return std::nullopt;
  for (std::size_t i = 0; i < draft.entries.size(); ++i) {
    SdlEntry& entry = draft.entries[i];
    Service service = theirs.order.services[i];
    if (theirs.entries[i].profile != entry.profile || service.ips > std::ssize(entry.ips) ||
        service.count < std::ssize(entry.services)) {
      return std::nullopt;
    }
    service.endpoints = draft.order.services[i].endpoints;
    draft.order.services[i] = std::move(service);
    entry.amount = theirs.entries[i].amount;
  }
  draft.order.denom = theirs.order.denom;
  draft.order.max_price = sdl_max_price(draft);
  return draft;
}

GroupAnswer read_group(const Field& group, const Draft& draft) {
  GroupAnswer answer{group["bid"].boolean()};
  if (answer.yes) answer.price = read_quote(group);
  if (answer.yes && group["price_range"]) answer.dearest = read_quote(group["price_range"]["max"]);
  for (const Field& reason : first_items(group["reasons"])) {
    answer.reasons.push_back({reason["code"].string(), reason["message"].string()});
  }
  for (const Field& note : first_items(group["notes"])) answer.notes.push_back(note.string());
  for (const Field& suggestion : first_items(group["suggestions"])) {
    auto changed = suggestion["sdl"] ? read_suggestion(suggestion["sdl"], draft) : std::nullopt;
    if (changed && *changed != draft) answer.suggestions.push_back(std::move(*changed));
  }
  return answer;
}

GroupAnswer judge_room(const RoomOnly& room, const Draft& draft) {
  GroupAnswer answer;
  for (const auto& [code, message] : room.reasons(draft)) {
    answer.reasons.push_back({std::string(name_of(code)), message});
  }
  answer.yes = answer.reasons.empty();
  if (!answer.yes) answer.suggestions = room.changes_that_fit(draft);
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
  const std::vector<Reply> replies =
      ask(providers, {first_round ? "/v1/check" : "/v1/check?suggest=false",
                      akash::write_sdl(groups), "groups", timeout, first_round});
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
