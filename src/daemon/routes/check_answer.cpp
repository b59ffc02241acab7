#include <ctime>

#include "answers.h"
#include "bidgate/advice/suggest.h"
#include "bidgate/akash/order_json.h"
#include "bidgate/akash/sdl.h"
#include "bidgate/api/decision_json.h"
#include "bidgate/net/url.h"
#include "bidgate/text/strings.h"

namespace bidgate::daemon {
namespace {

using namespace std::chrono_literals;
using text::JsonWriter;

constexpr Duration kAdminAllowance = 3s;
constexpr Duration kPublicAllowance = 1s;

akash::Sdl read_yaml(std::string_view body) {
  try {
    return akash::parse_sdl(body);
  } catch (const InputError&) {
    if (body.find_first_of("\r\n") != std::string_view::npos ||
        body.find("services:") == std::string_view::npos) {
      throw;
    }
    // The reader's own complaint would send the tenant looking for a fault in a good file.
    throw InputError(
        "the SDL has no line breaks, because `curl -d @file` removes them: send it with `curl "
        "--data-binary @file`");
  }
}

// An order becomes one group whose draft is not from an SDL.
akash::Sdl read_body(std::string_view body) {
  const std::string_view start = text::trim(text::without_byte_order_mark(body));
  if (start.empty()) throw InputError("the body is empty: send an order's JSON, or an SDL");
  if (!start.starts_with('{') && !start.starts_with('[')) return read_yaml(body);
  text::Value document;
  try {
    document = text::parse_json(body);
  } catch (const InputError&) {
    // YAML in flow style starts like JSON.
    if (body.find("deployment") == std::string_view::npos) throw;
    return akash::parse_sdl(body);
  }
  if (akash::looks_like_sdl(document)) return akash::read_sdl(document);
  return {{{"", {akash::read_order(text::Field(document))}}}};
}

void write_notes(JsonWriter& json, const std::vector<std::string>& notes) {
  json.begin_array("notes");
  for (const std::string& note : notes) json.value(note);
  json.end_array();
}

void write_suggestions(JsonWriter& json, const std::string& group,
                       const advice::Suggestions& suggestions) {
  json.begin_array("suggestions");
  for (const advice::Suggestion& suggestion : suggestions.found) {
    json.begin_object().member("message", suggestion.message);
    write_price(json, suggestion.price, suggestion.order);
    akash::write_order(json.key("order"), suggestion.order);
    if (suggestion.draft.from_sdl())
      json.key("sdl").raw(akash::write_sdl({{group, suggestion.draft}}));
    json.end_object();
  }
  json.end_array();
}

void write_verdict(JsonWriter& json, const akash::SdlGroup& group, const advice::Verdict& verdict,
                   const CheckRequest& request, const advice::Inquiry& inquiry) {
  const policy::Decision& decision = verdict.decision;
  api::write_decision(json, verdict.order, decision, request.is_public ? nullptr : &inquiry.view);
  if (verdict.dearest) {
    write_price(json.begin_object("price_range").begin_object("min"), *decision.price,
                verdict.order);
    write_price(json.end_object().begin_object("max"), *verdict.dearest, verdict.order);
    json.end_object().end_object();
  }
  std::vector<std::string> notes = verdict.notes;
  if (!decision.bid) {
    advice::Suggestions suggestions;
    if (request.suggest) suggestions.complete = inquiry.may_go_on();
    if (request.suggest && suggestions.complete)
      suggestions = advice::suggest(group.draft, inquiry);
    write_suggestions(json, group.name, suggestions);
    if (!suggestions.complete) notes.emplace_back("the search for suggestions ran out of time");
  }
  write_notes(json, notes);
}

std::string answer_json(const akash::Sdl& sdl, const std::vector<advice::Verdict>& verdicts,
                        const CheckRequest& request, const advice::Inquiry& inquiry) {
  JsonWriter json;
  json.begin_object();
  if (!sdl.groups[0].draft.from_sdl()) {
    write_verdict(json, sdl.groups[0], verdicts[0], request, inquiry);
    return json.end_object().take();
  }
  json.begin_array("groups");
  for (std::size_t i = 0; i < sdl.groups.size(); ++i) {
    const akash::SdlGroup& group = sdl.groups[i];
    json.begin_object().member("name", group.name);
    write_verdict(json, group, verdicts[i], request, inquiry);
    json.begin_array("services");
    for (std::size_t service = 0; service < group.draft.entries.size(); ++service) {
      json.value(service_name(group.draft, service));
    }
    akash::write_order(json.end_array().key("order"), verdicts[i].order);
    json.end_object();
  }
  write_notes(json.end_array(), sdl.notes);
  return json.end_object().take();
}

Duration thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec / 1000);
}

}  // namespace

std::function<bool()> cpu_allowance(Duration allowed) {
  return [end = thread_cpu_time() + allowed] { return thread_cpu_time() < end; };
}

void write_price(JsonWriter& json, const policy::Price& price, const Order& order) {
  json.member("price", price.per_block.fixed(order.price_precision))
      .member("usd_per_month", price.usd_per_month.fixed(2));
}

CheckRequest take_check_request(net::Request& request) {
  const net::Query query = net::parse_query(request.query);
  const std::string suggest = query.contains("suggest") ? query.at("suggest") : "true";
  if (suggest != "true" && suggest != "false") throw InputError("suggest: must be true or false");
  return {.body = std::move(request.body), .suggest = suggest == "true"};
}

net::Response answer_check(const CheckRequest& request, const ViewCopy& copy, Context& context) {
  akash::Sdl sdl = read_body(request.body);
  const advice::Inquiry inquiry{
      copy.view, *copy.settings, request.owner_has,
      cpu_allowance(request.is_public ? kPublicAllowance : kAdminAllowance)};
  // Every group's verdict comes before any group's suggestions.
  std::vector<advice::Verdict> verdicts;
  for (akash::SdlGroup& group : sdl.groups) {
    if (!verdicts.empty() && !inquiry.may_go_on()) {
      return net::problem(422, "these placements take too long to check together: send fewer");
    }
    group.draft.order.owner = request.owner;
    verdicts.push_back(advice::check(group.draft, inquiry));
  }
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    // Without suggestions it is a tool trying changes, which is no sign of demand.
    if (verdicts[i].decision.bid || !request.suggest) continue;
    // The verdict's own order names only a model that is here, and the tenant may take others.
    context.loop().post([&context, decision = verdicts[i].decision,
                         order = order_for_hook(sdl.groups[i].draft, copy.settings->overcommit)] {
      context.checked(order, decision);
    });
  }
  return net::json_response(answer_json(sdl, verdicts, request, inquiry));
}

}  // namespace bidgate::daemon
