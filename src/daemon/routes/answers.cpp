#include "answers.h"

#include <ctime>

#include "bidgate/akash/order_json.h"
#include "bidgate/api/capacity.h"
#include "bidgate/api/check.h"
#include "bidgate/config/address.h"
#include "bidgate/net/url.h"
#include "bidgate/text/file.h"
#include "bidgate/text/strings.h"

namespace bidgate::daemon {
namespace {

using namespace std::chrono_literals;

constexpr Duration kAdminAllowance = 3s;
constexpr Duration kPublicAllowance = 1s;
constexpr Duration kCapacityAllowance = 20s;

bool mentions(std::string_view body, std::string_view word) {
  return body.find(word) != std::string_view::npos;
}

akash::Sdl read_yaml(std::string_view body) {
  try {
    return akash::parse_sdl(body);
  } catch (const InputError&) {
    if (mentions(body, "\n") || mentions(body, "\r") || !mentions(body, "services:") ||
        !mentions(body, "profiles:") || !mentions(body, "deployment:")) {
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
    // YAML in flow style starts like JSON, and so can prose.
    if (!mentions(body, "deployment") && (start.starts_with('{') || mentions(body, "\""))) throw;
    return akash::parse_sdl(body);
  }
  const bool is_manifest = document.find("kind") != nullptr && document.find("price") == nullptr;
  if (akash::looks_like_sdl(document) || is_manifest) return akash::read_sdl(document);
  if (document.find("resources") == nullptr && document.find("price") == nullptr) {
    throw InputError(
        "this JSON is neither an order, which is an object with `resources` and `price`, nor an "
        "SDL, which has `version`, `services`, `profiles` and `deployment`");
  }
  return {{{"", {akash::read_order(text::Field(document))}}}};
}

advice::Suggestions suggestions_for(const Draft& draft, const advice::Inquiry& inquiry) {
  if (inquiry.may_go_on()) return advice::suggest(draft, inquiry);
  return {.complete = false, .why_none = std::string(advice::kNoTimeLeft)};
}

// After all else, so that it takes no time from the answer itself.
void add_what_enforcing_would_do(api::Check& check, const akash::Sdl& sdl,
                                 const CheckRequest& request, const advice::Inquiry& observing) {
  policy::Settings settings = observing.settings;
  settings.mode = policy::Mode::Enforce;
  const advice::Inquiry inquiry{observing.view, settings, observing.owner_has, observing.may_go_on};
  for (std::size_t i = 0; i < sdl.groups.size(); ++i) {
    api::Verdict& answer = check.groups[i].verdict;
    if (i > 0 && !inquiry.may_go_on()) {
      answer.notes.emplace(answer.notes.begin(), "no time was left to try `mode: enforce`");
      continue;
    }
    const akash::SdlGroup& group = sdl.groups[i];
    const advice::Verdict verdict = advice::check(group.draft, inquiry);
    const bool advise = request.suggest && answer.decision.bid && !verdict.decision.bid;
    answer.if_enforced = api::if_enforced(
        group, verdict, advise ? suggestions_for(group.draft, inquiry) : advice::Suggestions{},
        request.is_public ? nullptr : &inquiry.view);
  }
}

std::string answer_json(const akash::Sdl& sdl, const std::vector<advice::Verdict>& verdicts,
                        const CheckRequest& request, const advice::Inquiry& inquiry) {
  api::Check check{.notes = sdl.notes};
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    const akash::SdlGroup& group = sdl.groups[i];
    const bool advise = request.suggest && !verdicts[i].decision.bid;
    check.groups.push_back(api::checked_group(
        group, verdicts[i], advise ? suggestions_for(group.draft, inquiry) : advice::Suggestions{},
        request.is_public ? nullptr : &inquiry.view));
  }
  if (inquiry.settings.mode == policy::Mode::Observe) {
    add_what_enforcing_would_do(check, sdl, request, inquiry);
  }
  return sdl.groups[0].draft.from_sdl() ? api::to_json(check)
                                        : api::to_json<api::Verdict>(check.groups[0].verdict);
}

Duration thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec / 1000);
}

// True until the calling thread has used this much more CPU time. Time on the clock would make
// answers depend on what else the machine is doing.
std::function<bool()> cpu_allowance(Duration allowed) {
  return [end = thread_cpu_time() + allowed] { return thread_cpu_time() < end; };
}

}  // namespace

CheckRequest take_check_request(net::Request& request) {
  const net::Query query = net::parse_query(request.query);
  const std::string suggest = query.contains("suggest") ? query.at("suggest") : "true";
  if (suggest != "true" && suggest != "false") throw InputError("suggest: must be true or false");
  CheckRequest check{.body = std::move(request.body), .suggest = suggest == "true"};
  if (query.contains("owner") && !query.at("owner").empty()) {
    check.owner = text::read_in("owner", [&] { return config::parse_account(query.at("owner")); });
  }
  return check;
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
    // Anyone can name any owner, and would learn who is denied, and who pays less.
    if (!request.is_public) group.draft.order.owner = request.owner;
    verdicts.push_back(advice::check(group.draft, inquiry));
    if (request.is_public && !request.owner.empty()) {
      verdicts.back().notes.emplace_back(api::kOwnerNotChecked);
    }
  }
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    // The admin's own check is no sign of demand, nor is a tool that tries changes without
    // suggestions.
    if (verdicts[i].decision.bid || !request.is_public || !request.suggest) continue;
    // The verdict's own order names only a model that is here, and the tenant may take others.
    context.loop().post([&context, decision = verdicts[i].decision,
                         order = order_for_hook(sdl.groups[i].draft, copy.settings->overcommit)] {
      context.checked(order, decision);
    });
  }
  return net::json_response(answer_json(sdl, verdicts, request, inquiry));
}

net::Response answer_capacity(const ViewCopy& copy) {
  const advice::Capacity capacity =
      advice::capacity({copy.view, *copy.settings, {}, cpu_allowance(kCapacityAllowance)});
  if (!capacity.complete) return net::problem(503, "the capacity took too long to work out");
  return net::json_response(api::to_json(api::capacity_of(capacity)));
}

}  // namespace bidgate::daemon
