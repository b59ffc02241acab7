#include <fmt/core.h>

#include <tuple>
#include <utility>

#include "bidgate/config/address.h"
#include "bidgate/text/file.h"
#include "bidgate/text/strings.h"
#include "flags.h"
#include "fleet/check_survey.h"
#include "report/output.h"

namespace bidgate::cli {
namespace {

struct CheckOptions {
  std::string sdl;
  ProviderOptions providers;
  std::optional<std::string> owner;
  bool json = false;
};

api::SurveyedGroup survey_group(const akash::SdlGroup& group, std::size_t index,
                                const std::vector<ProviderAnswer>& answers) {
  api::SurveyedGroup survey{group.name, group.draft.order.denom, group.draft.order.max_price};
  for (const ProviderAnswer& answer : answers) {
    if (!answer.error.empty()) {
      survey.providers.push_back({answer.provider.name(), answer.error});
      continue;
    }
    const api::SurveyAnswer& said = answer.groups[index].said;
    survey.providers.push_back({.url = answer.provider.name(), .answer = said});
    if (said.yes()) ++(said.room_only ? survey.with_room.value : survey.bids);
  }
  // Bids from the cheapest up, then room, then declines, then those that did not answer.
  std::ranges::stable_sort(survey.providers, {}, [](const api::SurveyRow& row) {
    if (!row.answer) return std::tuple(true, true, true, Decimal{});
    const Decimal price = row.answer->quote ? row.answer->quote->price.amount : Decimal{};
    return std::tuple(false, !row.answer->yes(), row.answer->room_only, price);
  });
  return survey;
}

void add_reasons(std::vector<Cell>& remarks, const std::vector<api::Reason>& reasons) {
  for (const auto& [code, message] : reasons) {
    remarks.push_back(Cell(code, Colour::Bold).append(": " + message));
  }
}

void add_impasse(std::vector<Cell>& remarks, const api::SurveyAdvice& advice) {
  if (advice.why_no_change) remarks.emplace_back(*advice.why_no_change, Colour::Yellow);
  if (advice.last_resort) {
    remarks.push_back(Cell("last resort", Colour::Bold).append(": " + advice.last_resort->message));
  }
}

std::vector<Cell> remarks_on(const api::SurveyAnswer& answer) {
  std::vector<Cell> remarks;
  // A bid's reasons are rules that the provider only observes.
  if (!answer.yes()) add_reasons(remarks, answer.reasons);
  if (const auto& enforced = answer.if_enforced) {
    const bool same = enforced->bid == answer.yes();
    remarks.emplace_back(fmt::format("in observe mode. With `mode: enforce`: {}",
                                     same ? "the same" : (enforced->bid ? "a bid" : "no bid")),
                         same ? Colour::Dim : Colour::Yellow);
    if (!same) add_reasons(remarks, enforced->reasons);
    for (const api::SuggestedChange& change : enforced->advice.suggestions) {
      remarks.emplace_back("to get one then: " + change.message);
    }
    add_impasse(remarks, enforced->advice);
  }
  for (const std::string& note : answer.notes) remarks.emplace_back(note, Colour::Dim);
  add_impasse(remarks, answer.advice);
  return remarks;
}

void add_rows(Table& table, const std::string& url, const api::SurveyAnswer& answer) {
  const Cell no(answer.room_only ? "no (room only)" : "no bid", Colour::Red);
  const Cell yes =
      answer.room_only ? Cell("fits (room only)", Colour::Yellow) : Cell("bid", Colour::Green);
  std::vector<Cell> row{url, answer.yes() ? yes : no, {}, {}};
  const auto add_quote = [&](const char* before, const api::Quote& quote) {
    row[2].append(before + quote.price.str());
    row[3].append(before + quote.usd_per_month.str());
  };
  if (answer.quote) add_quote("", *answer.quote);
  if (answer.price_range) add_quote(" to ", answer.price_range->max);
  std::vector<Cell> remarks = remarks_on(answer);
  if (remarks.empty()) remarks.emplace_back();
  for (const Cell& remark : remarks) {
    row.push_back(remark);
    table.add(std::exchange(row, std::vector<Cell>(4)));
  }
}

void print_group(const api::SurveyedGroup& group) {
  Table table({"PROVIDER", "ANSWER", figures("PRICE"), figures("USD/MONTH"), "WHY"});
  for (const auto& [url, error, answer] : group.providers) {
    if (answer) add_rows(table, url, *answer);
    if (error) table.add({url, {"no answer", Colour::Dim}, {}, {}, *error});
  }
  const std::int64_t with_room = group.with_room.value;
  print_line(
      Cell(group.name, Colour::Bold)
          .append(fmt::format(": {} of {} would bid{}. The maximum is {} {} a block.", group.bids,
                              group.providers.size(),
                              with_room > 0 ? fmt::format(", and room at {} more", with_room) : "",
                              group.max_price.str(), group.denom)));
  table.print();
  print_line();
  if (group.changes.empty()) return;

  Table changes({figures("MORE BIDS"), "CHANGE"});
  for (const api::RankedChange& change : group.changes) {
    const std::int64_t room_only = change.gained_room_only.value;
    Cell words(change.message);
    if (room_only > 0) words.append(fmt::format(" ({} room only)", room_only), Colour::Dim);
    if (!change.lost.empty()) {
      words.append(fmt::format(" (gains {}, loses {})", change.gained.size(), change.lost.size()),
                   Colour::Dim);
    }
    changes.add({{fmt::format("+{}", change.more_bids), Colour::Green}, words});
  }
  changes.print();
  print_line();
}

void print_survey(const api::CheckSurvey& survey) {
  for (const api::SurveyedGroup& group : survey.groups) print_group(group);
  for (const std::string& note : survey.notes) print_line({note, Colour::Dim});
}

// 0 if each of the SDL's placements gets a bid, 1 if not, and 2 if no provider answered.
int run_check(const CheckOptions& options) {
  akash::Sdl sdl = text::parse_file(options.sdl, akash::parse_sdl);
  if (options.owner) {
    const std::string owner = parse_flag("--owner", *options.owner, config::parse_account);
    for (akash::SdlGroup& group : sdl.groups) group.draft.order.owner = owner;
  }
  const Duration timeout = timeout_of(options.providers);
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  const std::vector<ProviderAnswer> answers =
      check_everywhere(sdl.groups, list_providers(options.providers), timeout, Suggest::Yes);
  // A hung provider has used up the time, and the follow-up must not double it.
  const auto left = std::chrono::ceil<Duration>(deadline - std::chrono::steady_clock::now());
  const Ranking ranking = rank_changes(sdl.groups, answers, std::max(left, timeout / 4));
  if (ranking.silent > 0) {
    sdl.notes.push_back(fmt::format(
        "{} did not answer when asked about the changes, and count only for their own suggestions",
        ranking.silent));
  }
  if (std::ranges::any_of(answers, [](const auto& one) { return one.room_only.has_value(); })) {
    sdl.notes.emplace_back(RoomOnly::kCaveat);
  }

  api::CheckSurvey survey{.notes = sdl.notes};
  bool all_placed = true;
  for (std::size_t i = 0; i < sdl.groups.size(); ++i) {
    api::SurveyedGroup& group = survey.groups.emplace_back(survey_group(sdl.groups[i], i, answers));
    group.changes = ranking.by_group[i];
    all_placed = all_placed && group.bids + group.with_room.value > 0;
  }
  options.json ? print_json(survey) : print_survey(survey);

  if (std::ranges::none_of(answers, [](const auto& one) { return one.error.empty(); })) {
    throw InputError("no provider answered: " + text::printable(answers.front().error));
  }
  return all_placed ? 0 : 1;
}

}  // namespace

void add_check(Commands& commands) {
  auto [command, options] =
      commands.add("check", "Which providers would bid on an SDL, and what to change", run_check);
  command.add_option("sdl", options.sdl, "The deployment's file, or - for standard input")
      ->required();
  add_provider_options(command, options.providers);
  command.add_option("--owner", options.owner, "Apply this tenant's own rules and prices");
  command.add_flag("--json", options.json, "Print JSON instead of tables");
}

}  // namespace bidgate::cli
