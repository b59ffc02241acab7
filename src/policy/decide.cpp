#include "bidgate/policy/decide.h"

#include <fmt/core.h>

#include "bidgate/policy/price.h"
#include "bidgate/policy/rules.h"
#include "rules/contract_rule.h"
#include "rules/no_room.h"

namespace bidgate::policy {
namespace {

enum class Effort : std::uint8_t { Explain, YesOrNo };

bool too_dear(const Price& price, const Order& order) {
  return price.per_block > order.max_price || price.per_block.attos() == Decimal::kMaxAttos;
}

bool affordable(const Order& order, const Placement& placement, const ClusterView& view,
                const Settings& settings, Decimal rate) {
  return !too_dear(price_of(order, placement, Unplaced::Cheapest, view, settings, rate), order);
}

// Where the order would go, and so which cards it is priced on. `rate` is as for price_of().
Placement check_nodes(const Order& order, const Problem& problem, const Settings& settings,
                      std::optional<Decimal> rate, Effort effort, Reasons& reasons) {
  const Solution allowed = solve(problem, problem.rules(), Preference::CheapestCard);
  if (!allowed.placed() && effort == Effort::YesOrNo) {
    reasons.emplace_back();
    return {};
  }
  if (!allowed.placed()) reasons = explain_no_room(order, problem, allowed.status);
  Placement placement = problem.by_service(allowed);

  const auto cheap_enough = [&](const Placement& on) {
    return affordable(order, on, problem.view(), settings, *rate);
  };
  const auto has_choice = [](const Piece& piece) { return !piece.dearness.empty(); };
  if (!rate || std::ranges::none_of(problem.pieces(), has_choice) ||
      has(reasons, ReasonCode::NoCapacity) || (allowed.placed() && cheap_enough(placement))) {
    return placement;
  }
  // If a card that is cheap enough fits, it is a rule that stands in the way, and not the price.
  const Solution fitting = solve(problem, 0, Preference::CheapestCard);
  if (!fitting.placed()) return placement;
  Placement cheapest = problem.by_service(fitting);
  if (allowed.placed())
    reasons = cheap_enough(cheapest) ? explain_breaches(problem, fitting) : Reasons{};
  return cheapest;
}

// Moves an order that keeps every other rule off the room that is kept for other owners.
void check_contracts(const Order& order, const ClusterView& view, const Settings& settings,
                     std::optional<Decimal> rate, Placement& placement, Reasons& reasons) {
  const KeptFromOrder kept(order, view, settings);
  if (kept.spared_by(placement)) return;
  const ClusterView rest = kept.rest_of_the_view();
  Reasons against;
  Placement elsewhere =
      check_nodes(order, Problem(order, rest, settings), settings, rate, Effort::YesOrNo, against);
  if (against.empty() && (!rate || affordable(order, elsewhere, view, settings, *rate) ||
                          !affordable(order, placement, view, settings, *rate))) {
    placement = std::move(elsewhere);
  } else {
    reasons.push_back(kept.reason_against(placement));
  }
}

Placement check_room(const Order& order, const ClusterView& view, const Settings& settings,
                     const Request& request, std::optional<Decimal> rate, Effort effort,
                     Reasons& reasons) {
  if (!view.doubt.empty()) {
    reasons.push_back({ReasonCode::InventoryStale, view.doubt});
    return {};
  }
  Placement placement =
      check_nodes(order, Problem(order, view, settings), settings, rate, effort, reasons);
  if (reasons.empty()) check_contracts(order, view, settings, rate, placement, reasons);
  if (effort == Effort::YesOrNo && !reasons.empty()) return {};
  const bool fits = !has(reasons, ReasonCode::NoCapacity) && !has(reasons, ReasonCode::SearchLimit);
  if (reasons.empty()) check_gpus_stay_in_sight(order, view, settings, reasons);
  if (request.purpose == Purpose::Check) {
    if (fits) check_provider_has_room(order, view, settings, reasons);
    check_storage_and_ips_are_free(order, view, settings, reasons);
  }
  check_storage_and_ip_reserves(order, view, settings, reasons);
  check_lease_limits(order, view, settings, request.owner_has, reasons);
  return placement;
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

Price check_price(const Order& order, const Placement& placement, const ClusterView& view,
                  const Settings& settings, Decimal rate, Reasons& reasons) {
  // Observe mode bids even if no node is known to fit, so it must cover any card.
  const Unplaced card = settings.mode == Mode::Observe ? Unplaced::Dearest : Unplaced::Cheapest;
  const Price price = price_of(order, placement, card, view, settings, rate);
  if (too_dear(price, order)) {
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

  Reasons no_rate;
  const std::optional<Decimal> rate = usd_per_coin(order, view.sources, settings.pricing, no_rate);
  Placement placement = check_room(order, view, settings, request, rate, effort, reasons);
  if (effort == Effort::YesOrNo && !reasons.empty()) return decision;
  check_ratios(order, settings, reasons);
  check_replica_limits(order, settings, reasons);

  const std::size_t only_recorded_when_observing = reasons.size();
  if (request.purpose == Purpose::Bid || !order.owner.empty()) {
    check_owner_lists(order, settings.owners, view.sources, reasons);
  }
  reasons.insert(reasons.end(), no_rate.begin(), no_rate.end());
  if (rate) decision.price = check_price(order, placement, view, settings, *rate, reasons);

  decision.bid =
      reasons.size() == (settings.mode == Mode::Observe ? only_recorded_when_observing : 0) &&
      !decision.has(ReasonCode::ProviderRefuses);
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
