#include "decision_trace.h"

#include <fmt/format.h>

#include "bidgate/akash/order_json.h"
#include "bidgate/api/decision.h"
#include "bidgate/daemon/log.h"
#include "bidgate/policy/price.h"
#include "bidgate/policy/rule_facts.h"

namespace bidgate::daemon {
namespace {

// Of refusals, and of nodes. A tenant chooses how many there are.
constexpr std::ptrdiff_t kMostTraced = 16;

void trace_rules(const Decided& decided, policy::Mode mode) {
  using enum policy::ReasonCode;
  const policy::Decision& decision = decided.bid.decision;
  for (const policy::Reason& reason : api::first_of(decision.reasons, kMostTraced)) {
    log::debug("rule {} failed{}: {}", name_of(reason.code),
               stops_bid(reason.code, mode) ? "" : ", which only enforce mode declines",
               reason.message);
  }
  std::vector<std::string_view> passed;
  std::vector<std::string_view> untested;
  const bool cut_short = decision.has(Paused) || (decision.has(SearchLimit) && !decision.price);
  for (const policy::ReasonKind& kind : policy::kReasonKinds) {
    if (decision.has(kind.code)) continue;
    const bool skipped = cut_short || (decision.has(InventoryStale) && needs_nodes(kind.code)) ||
                         (kind.code == PriceTooLow && !decision.price) ||
                         kind.code == ProviderRefuses;  // The order has got past the provider.
    (skipped ? untested : passed).push_back(kind.name);
  }
  // Not "passed": a rule for placements has nothing to judge if the order fits nowhere.
  if (!passed.empty()) log::debug("rules with no objection: {}", fmt::join(passed, " "));
  log::debug("rules not tested: {}", fmt::join(untested, " "));
}

void trace_nodes(const Decided& decided) {
  const policy::ClusterView& view = decided.view;
  const policy::Placement& placement = decided.bid.decision.placement;
  log::debug("nodes: {} eligible, {} placements, {}",
             std::ranges::count_if(view.nodes, &policy::NodeView::eligible), placement.size(),
             decided.bid.hold != 0 && !placement.empty() ? "held" : "nothing held");
  for (const policy::Assignment& part : api::first_of(placement, kMostTraced)) {
    const policy::NodeView& node = view.nodes[part.node];
    const Resources left = node.available();
    log::debug("node {}: service={} replicas={}, and now free: cpu={} memory={} disk={} gpus={}",
               node.name, part.service, part.replicas, format_cpus(left.cpu_millis),
               format_bytes(left.memory_bytes), format_bytes(left.ephemeral_storage_bytes),
               left.gpus);
  }
}

// Each gives a service with nothing but one part of another.
using PricePart = std::pair<std::string_view, Service (*)(const Service&)>;
constexpr auto kPriceParts = std::to_array<PricePart>({
    {"cpu", [](const Service& all) { return Service{.cpu_millis = all.cpu_millis}; }},
    {"memory", [](const Service& all) { return Service{.memory_bytes = all.memory_bytes}; }},
    {"volumes", [](const Service& all) { return Service{.volumes = all.volumes}; }},
    {"gpus", [](const Service& all) { return Service{.gpus = all.gpus, .cards = all.cards}; }},
    {"endpoints", [](const Service& all) { return Service{.endpoints = all.endpoints}; }},
    {"ips", [](const Service& all) { return Service{.ips = all.ips}; }},
});

// The parts come from the real price function, so they cannot disagree with it.
void trace_price(const Decided& decided, const policy::Settings& settings) {
  const Order& order = decided.order;
  const policy::Decision& decision = decided.bid.decision;
  const auto coin_usd = policy::usd_per_coin(order.denom, decided.view.sources, settings.pricing);
  if (!decision.price || !coin_usd) return;
  policy::Settings bare{.pricing = settings.pricing_for(order.owner)};
  const Decimal minimum = std::exchange(bare.pricing.minimum_usd_per_month, {});
  const auto card = settings.mode == policy::Mode::Observe ? policy::Unplaced::Dearest
                                                           : policy::Unplaced::Cheapest;
  std::string parts;
  for (const auto& [name, only] : kPriceParts) {
    Order part;
    for (const Service& service : order.services) {
      part.services.emplace_back(only(service)).count = service.count;
    }
    const policy::Price price =
        policy::price_of(part, decision.placement, card, decided.view, bare, *coin_usd);
    parts += fmt::format(" {}={}", name, price.usd_per_month.fixed(4));
  }
  const auto& discounts = settings.owners.discounts;
  log::debug("price in USD a month:{} discount={} minimum={} total={}", parts,
             discounts.contains(order.owner) ? discounts.at(order.owner).str() : "0", minimum.str(),
             decision.price->usd_per_month.fixed(4));
  log::debug("price a block: {} {}, of at most {}, at {} blocks a month and {} USD a coin",
             decision.price->per_block.fixed(order.price_precision), order.denom,
             order.max_price.str(), bare.pricing.blocks_per_month, coin_usd->str());
}

}  // namespace

void log_trace(const Decided& decided, const policy::Settings& settings) {
  // As it was understood. The body may hold anything else.
  log::debug("order of {} in {} mode: {}", decided.order.owner.empty() ? "-" : decided.order.owner,
             name_of(settings.mode), akash::order_json(decided.order));
  trace_rules(decided, settings.mode);
  trace_nodes(decided);
  trace_price(decided, settings);
}

}  // namespace bidgate::daemon
