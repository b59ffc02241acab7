#include "bidgate/cli/check.h"

#include <fmt/core.h>

#include <tuple>
#include <utility>

#include "bidgate/cli/table.h"
#include "bidgate/text/file.h"
#include "bidgate/text/json_writer.h"
#include "bidgate/text/strings.h"
#include "fleet/check_survey.h"

namespace bidgate::cli {
namespace {

using text::JsonWriter;

// One placement, across the providers.
struct GroupReport {
  const akash::SdlGroup& group;
  std::size_t index;
  const std::vector<ProviderAnswer>& answers;
  const std::vector<RankedChange>& changes;

  const GroupAnswer& of(const ProviderAnswer& answer) const { return answer.groups[index]; }
  bool yes(const ProviderAnswer& answer) const { return answer.error.empty() && of(answer).yes; }

  std::ptrdiff_t count_yes(bool room_only) const {
    return std::ranges::count_if(answers, [&](const ProviderAnswer& answer) {
      return yes(answer) && answer.room_only.has_value() == room_only;
    });
  }

  // Bids from the cheapest up, then room, then declines, then those that did not answer.
  std::vector<const ProviderAnswer*> sorted() const {
    std::vector<const ProviderAnswer*> rows;
    rows.reserve(answers.size());
    for (const ProviderAnswer& answer : answers) rows.push_back(&answer);
    std::ranges::stable_sort(rows, {}, [&](const ProviderAnswer* row) {
      const Decimal price = yes(*row) && of(*row).price ? of(*row).price->per_block : Decimal{};
      return std::tuple(!row->error.empty(), !yes(*row), row->room_only.has_value(), price);
    });
    return rows;
  }
};

std::string price_text(Decimal per_block) {
  return per_block.fixed(Order{}.price_precision);
}

void add_rows(Table& table, const std::string& name, const GroupAnswer& answer, bool room_only) {
  const Cell verdict = room_only ? Cell(answer.yes ? "fits (room only)" : "no (room only)",
                                        answer.yes ? Colour::Yellow : Colour::Red)
                       : answer.yes ? Cell("bid", Colour::Green)
                                    : Cell("no bid", Colour::Red);
  std::vector<Cell> row{name, verdict, {}, {}};
  if (answer.price) {
    row[2].append(price_text(answer.price->per_block));
    row[3].append(answer.price->usd_per_month.fixed(2));
  }
  if (answer.dearest) {
    row[2].append(" to " + price_text(answer.dearest->per_block));
    row[3].append(" to " + answer.dearest->usd_per_month.fixed(2));
  }
  std::vector<Cell> remarks;
  // A bid's reasons are rules that the provider only observes.
  for (const auto& [code, message] : answer.reasons) {
    if (!answer.yes) remarks.push_back(Cell(code, Colour::Bold).append(": " + message));
  }
  for (const std::string& note : answer.notes) remarks.emplace_back(note, Colour::Dim);
  if (remarks.empty()) remarks.emplace_back();
  for (const Cell& remark : remarks) {
    row.push_back(remark);
    table.add(std::exchange(row, std::vector<Cell>(4)));
  }
}

void print_group(const GroupReport& report) {
  Table table(
      {{"PROVIDER"}, {"ANSWER"}, {"PRICE", Align::Right}, {"USD/MONTH", Align::Right}, {"WHY"}});
  for (const ProviderAnswer* answer : report.sorted()) {
    const std::string name = answer->provider.name();
    if (answer->error.empty()) {
      add_rows(table, name, report.of(*answer), answer->room_only.has_value());
    } else {
      table.add({name, {"no answer", Colour::Dim}, {}, {}, answer->error});
    }
  }
  const std::ptrdiff_t with_room = report.count_yes(true);
  const Order& order = report.group.draft.order;
  print_line(
      Cell(report.group.name, Colour::Bold)
          .append(fmt::format(": {} of {} would bid{}. The maximum is {} {} a block.",
                              report.count_yes(false), report.answers.size(),
                              with_room > 0 ? fmt::format(", and room at {} more", with_room) : "",
                              order.max_price.str(), order.denom)));
  table.print();
  print_line();
  if (report.changes.empty()) return;

  Table changes({{"MORE BIDS", Align::Right}, {"CHANGE"}});
  for (const RankedChange& change : report.changes) {
    const auto room_only = std::ranges::count_if(
        change.gained, [&](std::size_t i) { return report.answers[i].room_only.has_value(); });
    Cell words(change.changes.message);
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

void write_quote(JsonWriter& json, const Quote& quote) {
  json.member("price", price_text(quote.per_block))
      .member("usd_per_month", quote.usd_per_month.fixed(2));
}

void write_strings(JsonWriter& json, std::string_view key,
                   const std::vector<std::string>& strings) {
  json.begin_array(key);
  for (const std::string& string : strings) json.value(string);
  json.end_array();
}

void write_answer(JsonWriter& json, const GroupAnswer& answer, const Draft& draft, bool room_only) {
  json.member("room_only", room_only).member(room_only ? "fits" : "bid", answer.yes);
  if (answer.price) write_quote(json, *answer.price);
  if (answer.dearest) {
    write_quote(json.begin_object("price_range").begin_object("min"), *answer.price);
    write_quote(json.end_object().begin_object("max"), *answer.dearest);
    json.end_object().end_object();
  }
  json.begin_array("reasons");
  for (const auto& [code, message] : answer.reasons) {
    json.begin_object().member("code", code).member("message", message).end_object();
  }
  json.end_array().begin_array("suggestions");
  for (const Draft& changed : answer.suggestions) {
    json.begin_object()
        .member("message", advice::changes_between(draft, changed).message)
        .end_object();
  }
  write_strings(json.end_array(), "notes", answer.notes);
}

void write_group(JsonWriter& json, const GroupReport& report) {
  const Draft& draft = report.group.draft;
  json.begin_object()
      .member("name", report.group.name)
      .member("denom", draft.order.denom)
      .member("max_price", draft.order.max_price.str())
      .member("bids", report.count_yes(false))
      .begin_array("providers");
  for (const ProviderAnswer* answer : report.sorted()) {
    json.begin_object().member("url", answer->provider.name());
    if (answer->error.empty()) {
      write_answer(json, report.of(*answer), draft, answer->room_only.has_value());
    } else {
      json.member("error", answer->error);
    }
    json.end_object();
  }
  json.end_array().begin_array("changes");
  for (const RankedChange& change : report.changes) {
    json.begin_object().member("message", change.changes.message);
    json.member("more_bids", change.more_bids);
    for (const auto& [key, indexes] : {std::pair{"gained", change.gained}, {"lost", change.lost}}) {
      json.begin_array(key);
      for (const std::size_t i : indexes) json.value(report.answers[i].provider.name());
      json.end_array();
    }
    json.end_object();
  }
  json.end_array().end_object();
}

}  // namespace

int run_check(const CheckOptions& options) {
  akash::Sdl sdl = text::parse_file(options.sdl, akash::parse_sdl);
  const Duration timeout = timeout_of(options.providers);
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  const std::vector<ProviderAnswer> answers = check_everywhere(
      sdl.groups, list_providers(options.providers, EnvironmentToken::ForOwnDaemon), timeout,
      Suggest::Yes);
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

  JsonWriter json;
  json.begin_object().begin_array("groups");
  bool all_placed = true;
  for (std::size_t i = 0; i < sdl.groups.size(); ++i) {
    const GroupReport report{sdl.groups[i], i, answers, ranking.by_group[i]};
    options.json ? write_group(json, report) : print_group(report);
    all_placed = all_placed && report.count_yes(false) + report.count_yes(true) > 0;
  }
  if (options.json) {
    write_strings(json.end_array(), "notes", sdl.notes);
    fmt::print("{}\n", json.end_object().str());
  } else {
    for (const std::string& note : sdl.notes) print_line({note, Colour::Dim});
  }

  if (std::ranges::none_of(answers, [](const auto& one) { return one.error.empty(); })) {
    throw InputError("no provider answered: " + text::printable(answers.front().error));
  }
  return all_placed ? 0 : 1;
}

}  // namespace bidgate::cli
