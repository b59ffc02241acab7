#include "bidgate/api/decision.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "bidgate/journal/order_table.h"
#include "bidgate/text/strings.h"

namespace bidgate::api {
namespace {

constexpr std::ptrdiff_t kMostRowsKept = 16;
constexpr std::ptrdiff_t kMostReasonsKept = 32;
constexpr std::ptrdiff_t kMostCardsNamed = 8;
constexpr std::size_t kMostCardBytes = 64;

std::string first_card(const Order& order) {
  for (const Service& service : order.services) {
    if (service.gpus > 0 && !service.cards.empty()) return describe(service.cards.front());
  }
  return {};
}

std::string some_of(const std::set<std::string>& names, std::string_view separator) {
  std::string words;
  for (std::ptrdiff_t named = 0; const std::string& name : names) {
    if (named > 0) words += separator;
    if (named == kMostCardsNamed) return words + fmt::format("{} more", std::ssize(names) - named);
    words += name;
    ++named;
  }
  return words;
}

// All but the nodes and the duration.
DecisionRecord outline_of(const Order& order, const Overcommit& overcommit, Time time,
                          const policy::Decision& decision, cluster::HoldId hold,
                          std::ptrdiff_t placed) {
  DecisionRecord record{.id = std::to_string(time.time_since_epoch().count()),
                        .time = time,
                        .owner = order.owner,
                        .decision = decision_of(order, decision, nullptr),
                        .would_decline = decision.bid && !decision.reasons.empty(),
                        .held = hold != 0 && decision.reasons.empty(),
                        .placement_omitted = std::max<std::int64_t>(placed - kMostRowsKept, 0),
                        .request = totals_of(order, overcommit)};
  std::vector<Reason>& reasons = record.decision.reasons;
  if (std::ssize(reasons) > kMostReasonsKept) reasons = first_of(reasons, kMostReasonsKept);
  return record;
}

double in_milliseconds(Duration time) {
  return std::chrono::duration<double, std::milli>(time).count();
}

}  // namespace

std::vector<Reason> reasons_of(const std::vector<policy::Reason>& reasons) {
  std::vector<Reason> named;
  named.reserve(reasons.size());
  for (const policy::Reason& reason : reasons) {
    named.push_back({std::string(name_of(reason.code)), reason.message});
  }
  return named;
}

std::string describe(const std::vector<Reason>& reasons) {
  std::string line;
  for (const auto& [code, message] : reasons) {
    line.append(line.empty() ? "" : "; ")
        .append(code)
        .append(": ")
        .append(text::printable(message));
  }
  return line;
}

Decision decision_of(const Order& order, const policy::Decision& decision,
                     const policy::ClusterView* view) {
  Decision answer{.bid = decision.bid, .reasons = reasons_of(decision.reasons)};
  if (!decision.bid) return answer;
  answer.price = {decision.price->per_block, order.price_precision};
  answer.denom = order.denom;
  answer.usd_per_month = Money{decision.price->usd_per_month};
  if (view != nullptr) answer.placement = journal::by_name(decision.placement, *view);
  return answer;
}

std::string name_cards(const Order& order) {
  std::set<std::string> each_service;
  bool has_choices = false, any_open = false;
  for (const Service& service : order.services) {
    if (service.gpus == 0) continue;
    std::set<std::string> choices;
    for (const Card& card : service.cards) {
      choices.insert((card.model.empty() ? "any " : "") +
                     text::printable(bidgate::describe(card), kMostCardBytes));
    }
    has_choices = has_choices || choices.size() > 1;
    any_open = any_open || choices.empty();
    if (!choices.empty()) each_service.insert(some_of(choices, " or "));
  }
  if (any_open && !each_service.empty()) each_service.insert("any GPU");
  return some_of(each_service, has_choices ? ", and " : " and ");
}

OrderTotals totals_of(const Order& order, const Overcommit& overcommit) {
  const Resources total = total_request(order, overcommit);
  OrderTotals totals{std::ssize(order.services), total.pods, size_of(total),  total.gpus,
                     first_card(order),          {},         order.max_price, order.denom};
  if (std::string cards = name_cards(order); !cards.empty()) totals.cards = std::move(cards);
  return totals;
}

DecisionRecord record_of(const Order& order, const cluster::Bid& bid,
                         const policy::ClusterView& view, const Overcommit& overcommit, Time now,
                         Duration took) {
  const policy::Placement& placement = bid.decision.placement;
  DecisionRecord record =
      outline_of(order, overcommit, now, bid.decision, bid.hold, std::ssize(placement));
  record.placement = journal::by_name(first_of(placement, kMostRowsKept), view);
  record.took_ms = in_milliseconds(took);
  return record;
}

DecisionRecord record_of(const journal::PastOrder& past, const Overcommit& overcommit) {
  const journal::Answered& answer = past.answer;
  policy::Decision decision{.bid = answer.bid, .price = answer.price};
  for (std::size_t at = 0; at < answer.codes.size(); ++at) {
    decision.reasons.push_back({answer.codes[at], past.messages.at(at)});
  }
  DecisionRecord record = outline_of(answer.order, overcommit, past.time, decision, answer.hold,
                                     std::ssize(answer.placement));
  record.placement = first_of(answer.placement, kMostRowsKept);
  if (past.took) record.took_ms = in_milliseconds(*past.took);
  if (past.dseq) record.dseq = std::to_string(*past.dseq);
  if (answer.lease) record.leased = answer.lease->started;
  return record;
}

}  // namespace bidgate::api
