// The order's maximum must cover the price, in a denomination that can be priced.

#include "bidgate/policy/price.h"
#include "room.h"

namespace bidgate::policy {
namespace {

std::optional<Price> price_on(const Placement& placement, Unplaced card, const Case& asked) {
  const std::optional<Decimal> rate =
      usd_per_coin(asked.order.denom, asked.sources(), asked.settings.pricing);
  if (!rate) return std::nullopt;
  return price_of(asked.order, placement, card, asked.trial.view(), asked.settings, *rate);
}

bool too_dear(const Price& price, const Order& order) {
  return price.per_block > order.max_price || price.per_block.attos() == Decimal::kMaxAttos;
}

}  // namespace

std::optional<bool> affordable(const Case& asked, const Placement& placement) {
  const std::optional<Price> price = price_on(placement, Unplaced::Cheapest, asked);
  return price ? std::optional(!too_dear(*price, asked.order)) : std::nullopt;
}

void check_price(const Case& asked, Findings& findings) {
  const Order& order = asked.order;
  // Observe mode bids even if no node is known to fit, so it must cover any card.
  const Unplaced card =
      asked.settings.mode == Mode::Observe ? Unplaced::Dearest : Unplaced::Cheapest;
  findings.price = price_on(findings.placement, card, asked);
  if (!can_price_in(order.denom)) {
    findings.refuse(says::kUnknownDenom());
  } else if (!findings.price) {
    findings.refuse(asked.sources().akt_usd.configured ? says::kAktRateStale()
                                                       : says::kNoAktRate());
  } else if (too_dear(*findings.price, order)) {
    findings.refuse(says::kMaximumTooLow(order.max_price.str(),
                                         findings.price->per_block.fixed(order.price_precision),
                                         order.denom));
  }
}

}  // namespace bidgate::policy
