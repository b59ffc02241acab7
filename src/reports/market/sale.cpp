#include "sale.h"

#include <algorithm>
#include <set>

#include "bidgate/policy/placement.h"
#include "bidgate/policy/price.h"
#include "bidgate/policy/reason.h"

namespace bidgate::reports {
namespace {

void add_cards(Product& product, const Card& card, std::int64_t count) {
  const auto known = std::ranges::find(product.cards, card, &InstalledCards::card);
  if (known == product.cards.end()) return product.cards.push_back({card, count});
  known->count += count;
}

// Empty if they are of several, or leave it open.
std::string one_model_of(const std::vector<Card>& cards) {
  const auto differs = [&](const Card& card) { return card.model != cards.front().model; };
  return cards.empty() || std::ranges::any_of(cards, differs) ? "" : cards.front().model;
}

// The model that a service was leased on, or else the one that we bid with.
std::string model_sold(const OrderStory& story, const Order& order, std::size_t service) {
  const std::optional<ChainLease>& lease = story.lease;
  if (lease && service < lease->cards.size()) return lease->cards[service].model;
  const bool as_we_bid = (!lease || lease->ours) && story.call &&
                         story.call->order.services.size() == order.services.size();
  return one_model_of((as_we_bid ? story.call->order : order).services[service].cards);
}

const Card* card_for(const Service& service, const Product& product) {
  const auto found = std::ranges::find_if(product.cards, [&](const InstalledCards& cards) {
    return policy::accepts(service, cards.card);
  });
  return found == product.cards.end() ? nullptr : &found->card;
}

// Whether no price would have got us the order. Room is no bar, since a price changes how full we
// are.
bool barred(const OrderStory& story) {
  const auto by_provider = [](const Cause& cause) {
    return cause.code == causes::kAttribute || cause.code == causes::kAuditor ||
           cause.code == causes::kCapability || cause.code == causes::kInvalid ||
           (cause.code == causes::kNotChecked && cause.subject == causes::kIpSetting);
  };
  const auto by_rule = [](const Cause& cause) {
    const auto code = policy::reason_code_named(cause.code);
    return code && (kind_of(*code).obstacle == policy::Obstacle::Limit ||
                    code == policy::ReasonCode::OwnerDenied);
  };
  if (story.our_bid) return false;
  return std::ranges::any_of(story.causes, by_provider) ||
         (story.call && std::ranges::any_of(story.call->reasons, by_rule));
}

// Our chance of a rival's lease, had we bid under its price: one in this many, or 0 for none.
std::int64_t odds_against(const OrderStory& story, Decimal paid) {
  const bool passed_over = story.our_bid && !story.our_bid_closed && story.our_bid->amount < paid;
  if (passed_over || barred(story)) return 0;
  const bool took_cheapest = !story.lowest_rival || paid <= story.lowest_rival->amount;
  return took_cheapest ? 1 : std::max<std::int64_t>(story.rival_bids, 1) + 1;
}

}  // namespace

Catalogue::Catalogue(const policy::ClusterView& view, const policy::Settings& settings)
    : kinds_of_node_{.hardware = view.hardware, .sources = view.sources},
      list_prices_{.overcommit = settings.overcommit, .pricing = settings.pricing} {
  // How full we are today says nothing about those orders.
  list_prices_.pricing.scarcity.clear();
  Product& cpu = products_[""];
  std::set<std::uint32_t> seen;
  for (const policy::NodeView& node : view.nodes) {
    if (node.exclusion == Exclusion::Absent) continue;
    if (seen.insert(node.hardware).second) kinds_of_node_.nodes.push_back(node);
    if (node.eligible()) cpu.supply_millis += node.allocatable.cpu_millis * settings.overcommit.cpu;
    for (const auto& [card, count] : view.hardware[node.hardware].cards) {
      if (card.model.empty()) continue;
      Product& product = products_[card.model];
      add_cards(product, card, count);
      if (node.eligible()) product.supply_millis += count * node.slices * kMillisPerUnit;
    }
  }
  for (auto& [model, product] : products_) {
    std::ranges::stable_sort(product.cards, std::greater{}, &InstalledCards::count);
    product.rate = product.is_gpu() ? policy::gpu_rate(product.cards.front().card, settings.pricing)
                                    : settings.pricing.cpu;
  }
}

const Product* Catalogue::product_of(const OrderStory& story) const {
  const Order* order = order_in(story);
  if (order == nullptr) return nullptr;
  const Product* product = &products_.at("");
  for (std::size_t at = 0; at < order->services.size(); ++at) {
    const Service& service = order->services[at];
    if (service.gpus == 0) continue;
    const auto ours = products_.find(model_sold(story, *order, at));
    if (ours == products_.end() || card_for(service, ours->second) == nullptr) return nullptr;
    if (product->is_gpu() && product != &ours->second) return nullptr;
    product = &ours->second;
  }
  return product;
}

Decimal Catalogue::our_price(Order order, const Product& product) const {
  for (Service& service : order.services) {
    if (const Card* card = card_for(service, product)) service.cards = {*card};
  }
  return policy::price_of(order, {}, policy::Unplaced::Cheapest, kinds_of_node_, list_prices_,
                          Decimal{1})
      .usd_per_month;
}

std::optional<Sale> Catalogue::sale_of(const OrderStory& story, const Product& product,
                                       Time until) const {
  const Order* order = order_in(story);
  if (order == nullptr || !story.lease) return std::nullopt;
  const ChainLease& lease = *story.lease;
  const policy::Pricing& pricing = list_prices_.pricing;
  const std::optional<Decimal> coin_usd =
      story.usd_per_coin ? story.usd_per_coin
                         : policy::usd_per_coin(lease.price.denom, kinds_of_node_.sources, pricing);
  const Resources asked = total_request(*order, {});
  const Int128 millis = product.is_gpu() ? Int128{asked.gpus} * kMillisPerUnit
                                         : Int128{asked.cpu_millis} * list_prices_.overcommit.cpu;
  if (!coin_usd || millis == 0) return std::nullopt;

  const auto per_unit = [&](Decimal month) {
    const Int128 attos = std::min(month, kDearestMonth).attos() * kMillisPerUnit / millis;
    return static_cast<UnitPrice>((attos + kAttosPerUnitPrice / 2) / kAttosPerUnitPrice);
  };
  const auto price_of = [&](const Coins& bid) {
    return per_unit(policy::usd_a_month(bid.amount, *coin_usd, pricing.blocks_per_month));
  };
  Sale sale{.paid = price_of(lease.price), .ours = per_unit(our_price(*order, product))};
  // No bid on the chain is above the tenant's maximum, so neither is a ceiling.
  sale.ceiling = lease.ours ? sale.paid : sale.paid - 1;
  if (lease.ours && story.lowest_rival) {
    sale.ceiling = std::max(sale.paid, price_of(*story.lowest_rival) - 1);
  }
  sale.unopposed = lease.ours && !story.lowest_rival;

  const std::int64_t odds = lease.ours ? 1 : odds_against(story, lease.price.amount);
  if (odds == 0 || millis > product.supply_millis) return sale;
  const Duration lasted = std::min(lease.ended.value_or(until), until) - lease.started;
  sale.usage = millis * std::max<std::int64_t>(lasted / std::chrono::seconds(1), 1) / odds;
  return sale;
}

}  // namespace bidgate::reports
