#include "bidgate/api/decision.h"

#include <algorithm>

#include "bidgate/text/strings.h"

namespace bidgate::api {
namespace {

constexpr std::ptrdiff_t kMostRowsKept = 16;
constexpr std::ptrdiff_t kMostReasonsKept = 32;

std::string first_card(const Order& order) {
  for (const Service& service : order.services) {
    if (service.gpus > 0 && !service.cards.empty()) return describe(service.cards.front());
  }
  return {};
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

OrderTotals totals_of(const Order& order, const Overcommit& overcommit) {
  const Resources total = total_request(order, overcommit);
  return {std::ssize(order.services), total.pods, size_of(total),  total.gpus,
          first_card(order),          {},         order.max_price, order.denom};
}

DecisionRecord record_of(const Order& order, const cluster::Bid& bid,
                         const policy::ClusterView& view, const Overcommit& overcommit, Time now,
                         Duration took) {
  const policy::Decision& decision = bid.decision;
  DecisionRecord record{
      .time = now,
      .owner = order.owner,
      .decision = decision_of(order, decision, nullptr),
      .would_decline = decision.bid && !decision.reasons.empty(),
      .held = bid.hold != 0 && decision.reasons.empty(),
      .placement = journal::by_name(first_of(decision.placement, kMostRowsKept), view),
      .placement_omitted =
          std::max<std::int64_t>(std::ssize(decision.placement) - kMostRowsKept, 0),
      .request = totals_of(order, overcommit),
      .took_ms = std::chrono::duration<double, std::milli>(took).count()};
  std::vector<Reason>& reasons = record.decision.reasons;
  if (std::ssize(reasons) > kMostReasonsKept) reasons = first_of(reasons, kMostReasonsKept);
  return record;
}

}  // namespace bidgate::api
