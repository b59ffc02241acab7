#pragma once

#include <optional>
#include <string_view>

#include "bidgate/model/order.h"
#include "bidgate/policy/cluster_view.h"
#include "bidgate/policy/decision.h"
#include "bidgate/policy/settings.h"

namespace bidgate::policy {

// The rate listed for this card, under the most specific key that there is.
std::optional<Decimal> listed_gpu_rate(const Card& card, const Pricing& pricing);

// That, or else the larger of 100 and the highest listed rate.
Decimal gpu_rate(const Card& card, const Pricing& pricing);

// The card that a replica of the service pays for on this hardware: the dearest that it accepts.
Card priced_card(const Service& service, const Hardware& hardware, const Pricing& pricing);

// The same, but on a node with two vendors, of the one whose GPUs a new bid takes.
Card held_card(const Service& service, const NodeView& node, const ClusterView& view,
               const Pricing& pricing);

bool can_price_in(std::string_view denom);

// What a million of the denomination are worth. Nothing if that is not known now.
std::optional<Decimal> usd_per_coin(std::string_view denom, const Sources& sources,
                                    const Pricing& pricing);

// What a price per block comes to. `coin_usd` is its usd_per_coin().
Decimal usd_a_month(Decimal per_block, Decimal coin_usd, std::int64_t blocks_per_month);

// Which card to price when the order leaves it open and there is no placement.
enum class Unplaced : std::uint8_t { Cheapest, Dearest };

Decimal unplaced_gpu_rate(const Service& service, Unplaced which, const ClusterView& view,
                          const Pricing& pricing);

// `coin_usd` is the order's usd_per_coin(). The placement may be empty.
Price price_of(const Order& order, const Placement& placement, Unplaced unplaced,
               const ClusterView& view, const Settings& settings, Decimal coin_usd);

// A month of an order whose price is not known, at today's rates and with nothing scarce.
Decimal estimated_usd_a_month(const Order& order, const Settings& settings);

}  // namespace bidgate::policy
