#include "bidgate/policy/decide.h"

#include <fmt/core.h>

#include "bidgate/policy/price.h"
#include "no_room.h"
#include "rules.h"

namespace bidgate::policy {
namespace {

enum class Effort : std::uint8_t { Explain, YesOrNo };

// Where the order would go. Empty, with the reasons added, if there is nowhere.
Placement check_room(const Order& order, const ClusterView& view, const Settings& settings,
                     const Request& request, Effort effort, Reasons& reasons) {
  if (!view.doubt.empty()) {
    reasons.push_back({ReasonCode::InventoryStale, view.doubt});
    return {};
  }
  const Problem problem(order, view, settings);
  const Solution solution = solve(problem, problem.rules(), Preference::LeastGpuLoss);
  if (!solution.placed() && effort == Effort::YesOrNo) {
    reasons.emplace_back();
    return {};
  }
  if (!solution.placed()) reasons = explain_no_room(order, problem, solution.status);
  if (request.purpose == Purpose::Check) {
    check_storage_and_ips_are_free(order, view, settings, reasons);
  }
  check_storage_and_ip_reserves(order, view, settings, reasons);
  check_lease_limits(order, view, settings, request.owner_has, reasons);
  return problem.by_service(solution);
}

std::optional<Decimal> usd_per_coin(const Order& order, const Sources& sources,
                                    const Pricing& pricing, Reasons& reasons) {
  const std::optional<Currency> currency = currency_of(order.denom);
  if (currency == Currency::Usd) return Decimal{1};
  if (!currency) {
    reasons.push_back({ReasonCode::Denom, "the denomination is none of uact, uakt and USDC"});
  } else if (sources.akt_usd.value && !sources.akt_usd.stale) {
    return sources.akt_usd.value;
  } else if (pricing.akt_usd) {
    return pricing.akt_usd;
  } else if (sources.akt_usd.configured) {
    reasons.push_back({ReasonCode::SourceStale, "the AKT price is missing or out of date"});
  } else {
    reasons.push_back({ReasonCode::Denom, "uakt needs an AKT rate, and none is configured"});
  }
  return std::nullopt;
}

std::optional<Price> check_price(const Order& order, const Placement& placement,
                                 const ClusterView& view, const Settings& settings,
                                 Reasons& reasons) {
  const std::optional<Decimal> rate = usd_per_coin(order, view.sources, settings.pricing, reasons);
  if (!rate) return std::nullopt;
  // Observe mode bids without a node, so it must cover any card that the pod may get.
  const Unplaced card = settings.mode == Mode::Observe ? Unplaced::Dearest : Unplaced::Cheapest;
  const Price price = price_of(order, placement, card, view, settings, *rate);
  if (price.per_block > order.max_price || price.per_block.attos() == Decimal::kMaxAttos) {
    reasons.push_back({ReasonCode::PriceTooLow,
                       fmt::format("the order's maximum of {} is below the price of {} {} a block",
                                   order.max_price.str(),
                                   price.per_block.fixed(order.price_precision), order.denom)});
  }
  return price;
}

Decision judge(const Order& order, const ClusterView& view, const Settings& settings,
               const Request& request, Effort effort) {
  Decision decision;
  Reasons& reasons = decision.reasons;
  if (settings.mode == Mode::Paused) {
    reasons.push_back({ReasonCode::Paused, "the provider has paused bidding"});
    return decision;
  }

  Placement placement = check_room(order, view, settings, request, effort, reasons);
  if (effort == Effort::YesOrNo && !reasons.empty()) return decision;
  check_ratios(order, settings, reasons);
  check_replica_limits(order, settings, reasons);

  const std::size_t only_recorded_when_observing = reasons.size();
  if (request.purpose == Purpose::Bid || !order.owner.empty()) {
    check_owner_lists(order, settings.owners, view.sources, reasons);
  }
  decision.price = check_price(order, placement, view, settings, reasons);

  decision.bid =
      reasons.size() == (settings.mode == Mode::Observe ? only_recorded_when_observing : 0);
  if (reasons.empty()) decision.placement = std::move(placement);
  return decision;
}

}  // namespace

Decision decide(const Order& order, const ClusterView& view, const Settings& settings,
                const Request& request) {
  return judge(order, view, settings, request, Effort::Explain);
}

bool passes(const Order& order, const ClusterView& view, const Settings& settings,
            const Request& request) {
  return judge(order, view, settings, request, Effort::YesOrNo).reasons.empty();
}

}  // namespace bidgate::policy
