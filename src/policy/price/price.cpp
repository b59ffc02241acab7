#include "bidgate/policy/price.h"

#include <boost/multiprecision/cpp_int.hpp>

namespace bidgate::policy {
namespace {

constexpr std::string_view kAkt = "uakt";  // The other denominations are millionths of a dollar.

// Wide enough for four scarcity curves at their largest, and it never allocates.
using Big = boost::multiprecision::number<
    boost::multiprecision::cpp_int_backend<2048, 2048, boost::multiprecision::signed_magnitude,
                                           boost::multiprecision::unchecked, void>,
    boost::multiprecision::et_off>;

// Exact, and never reduced: a price is a sum of few terms, and is divided once.
struct Fraction {
  Big numerator = 0;
  Big denominator = 1;

  Fraction operator*(const Fraction& other) const {
    return {numerator * other.numerator, denominator * other.denominator};
  }
  Fraction operator+(const Fraction& other) const {
    if (denominator == other.denominator) return {numerator + other.numerator, denominator};
    return {numerator * other.denominator + other.numerator * denominator,
            denominator * other.denominator};
  }
  bool operator<(const Fraction& other) const {
    return numerator * other.denominator < other.numerator * denominator;
  }
};

// Costs are counted in parts of an atto, so that a millicore and a byte each cost a whole number.
constexpr std::int64_t kPartsPerAtto = kGibibyte * kMillisPerCpu;

Big per_unit(Decimal rate, Int128 units) {
  return Big(rate.attos()) * Big(units * kPartsPerAtto);
}

Big per_gibibyte(Decimal rate, std::int64_t bytes) {
  return Big(rate.attos()) * Big(Int128{bytes} * kMillisPerCpu);
}

// A month of the order, by what scarcity may multiply.
struct Costs {
  Big cpu;
  Big memory;
  Big ephemeral_storage;
  Big gpu;
  Big rest;
};

Decimal storage_rate(const std::string& storage_class, const Pricing& pricing) {
  for (const Rates* rates : {&pricing.agreed_storage, &pricing.storage}) {
    if (const auto listed = rates->find(storage_class); listed != rates->end())
      return listed->second;
  }
  Decimal highest;
  for (const auto& [name, rate] : pricing.storage) highest = std::max(highest, rate);
  return highest;
}

void add_all_but_gpus(const Service& service, const Pricing& pricing, Costs& costs) {
  costs.cpu +=
      Big(pricing.cpu.attos()) * Big(Int128{service.cpu_millis} * service.count * kGibibyte);
  costs.memory += per_gibibyte(pricing.memory, service.memory_bytes * service.count);
  for (const Volume& volume : service.volumes) {
    const std::int64_t bytes = volume.bytes * service.count;
    if (volume.persistent()) {
      costs.rest += per_gibibyte(storage_rate(volume.storage_class, pricing), bytes);
    } else if (volume.storage_class == kRamClass) {
      costs.memory += per_gibibyte(pricing.memory, bytes);
    } else {
      costs.ephemeral_storage += per_gibibyte(pricing.ephemeral_storage, bytes);
    }
  }
  costs.rest += per_unit(pricing.endpoint, service.endpoints) + per_unit(pricing.ip, service.ips);
}

Big gpu_cost(const Order& order, const Placement& placement, Unplaced unplaced,
             const ClusterView& view, const Pricing& pricing) {
  Big cost;
  if (placement.empty()) {
    for (const Service& service : order.services) {
      if (service.gpus == 0) continue;
      cost += per_unit(unplaced_gpu_rate(service, unplaced, view, pricing),
                       service.gpus * service.count);
    }
    return cost;
  }
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::int64_t> by_service_and_hardware;
  for (const Assignment& assignment : placement) {
    if (const std::int64_t gpus = order.services[assignment.service].gpus; gpus > 0) {
      by_service_and_hardware[{assignment.service, view.nodes[assignment.node].hardware}] +=
          gpus * assignment.replicas;
    }
  }
  for (const auto& [key, gpus] : by_service_and_hardware) {
    const Card card = priced_card(order.services[key.first], view.hardware[key.second], pricing);
    cost += per_unit(gpu_rate(card, pricing), gpus);
  }
  return cost;
}

Fraction multiplier_at(const std::vector<ScarcityPoint>& curve, std::int64_t leased,
                       std::int64_t allocatable) {
  // Shares are compared as millionths times the allocatable.
  const Int128 whole = std::max<std::int64_t>(allocatable, 1);
  const Int128 share = Int128{leased} * kMillion;
  const auto above = std::ranges::find_if(
      curve, [&](const ScarcityPoint& point) { return point.leased_millionths * whole > share; });
  if (above == curve.begin() || above == curve.end()) {
    return {(above == curve.end() ? curve.back() : curve.front()).multiplier.attos(),
            Decimal::kOne};
  }
  const ScarcityPoint& below = *std::prev(above);
  const Big past_below(share - below.leased_millionths * whole);
  const Big short_of_above(above->leased_millionths * whole - share);
  return {
      Big(below.multiplier.attos()) * short_of_above + Big(above->multiplier.attos()) * past_below,
      (past_below + short_of_above) * Decimal::kOne};
}

Fraction with_scarcity(const Costs& costs, const ClusterView& view, const Pricing& pricing) {
  if (pricing.scarcity.empty()) {
    return {costs.cpu + costs.memory + costs.ephemeral_storage + costs.gpu + costs.rest};
  }
  Resources allocatable;
  Resources leased;
  for (const NodeView& node : view.nodes) {
    if (!node.eligible()) continue;
    allocatable += node.allocatable;
    leased += node.leased;
  }
  const auto term = [&](Resource resource, const Big& cost) {
    const auto curve = pricing.scarcity.find(resource);
    if (curve == pricing.scarcity.end() || curve->second.empty()) return Fraction{cost};
    return Fraction{cost} * multiplier_at(curve->second, leased[resource], allocatable[resource]);
  };
  return term(Resource::Cpu, costs.cpu) + term(Resource::Memory, costs.memory) +
         term(Resource::EphemeralStorage, costs.ephemeral_storage) +
         term(Resource::Gpu, costs.gpu) + Fraction{costs.rest};
}

std::int64_t attos_in_last_place(int places) {
  std::int64_t step = 1;
  for (; places < Decimal::kPlaces; ++places) step *= 10;
  return step;
}

// Half up. An amount too large to hold becomes the largest, which no order's maximum exceeds.
Decimal rounded(const Fraction& attos, int places) {
  const std::int64_t step = attos_in_last_place(places);
  const Big divisor = attos.denominator * step;
  const Big result = (attos.numerator * 2 + divisor) / (divisor * 2) * step;
  return Decimal::from_attos(result > Big(Decimal::kMaxAttos) ? Decimal::kMaxAttos
                                                              : result.convert_to<Int128>());
}

}  // namespace

bool can_price_in(std::string_view denom) {
  constexpr std::string_view kUsdc =
      "ibc/170C677610AC31DF0904FFE09CD3B5C657492170E7E52372E48756B71E56F2F1";
  constexpr std::string_view kSandboxUsdc =
      "ibc/12C6A0C374171B595A0A9E18B83FA09D295FB1F2D8C6DAA3AC28683471752D84";
  return denom == "uact" || denom == kUsdc || denom == kSandboxUsdc || denom == kAkt;
}

std::optional<Decimal> usd_per_coin(std::string_view denom, const Sources& sources,
                                    const Pricing& pricing) {
  if (denom != kAkt) return can_price_in(denom) ? std::optional(Decimal{1}) : std::nullopt;
  return sources.akt_usd.value && !sources.akt_usd.stale ? sources.akt_usd.value : pricing.akt_usd;
}

Decimal usd_a_month(Decimal per_block, Decimal coin_usd, std::int64_t blocks_per_month) {
  return rounded({Big(per_block.attos()) * Big(coin_usd.attos()) * blocks_per_month,
                  Int128{Decimal::kOne} * kMillion},
                 Decimal::kPlaces);
}

Price price_of(const Order& order, const Placement& placement, Unplaced unplaced,
               const ClusterView& view, const Settings& settings, Decimal coin_usd) {
  const Pricing& pricing = settings.pricing_for(order.owner);
  Costs costs;
  for (const Service& service : order.services) add_all_but_gpus(service, pricing, costs);
  costs.gpu = gpu_cost(order, placement, unplaced, view, pricing);

  Fraction month = with_scarcity(costs, view, pricing);
  month.denominator *= kPartsPerAtto;
  if (const auto discount = settings.owners.discounts.find(order.owner);
      discount != settings.owners.discounts.end()) {
    month = month * Fraction{Decimal::kOne - discount->second.attos(), Decimal::kOne};
  }
  month = std::max(month, Fraction{pricing.minimum_usd_per_month.attos()});

  const Fraction coins_to_units{Int128{Decimal::kOne} * kMillion,
                                Big(coin_usd.attos()) * pricing.blocks_per_month};
  const Decimal least = Decimal::from_attos(attos_in_last_place(order.price_precision));
  return {std::max(rounded(month * coins_to_units, order.price_precision), least),
          rounded(month, Decimal::kPlaces)};
}

Decimal estimated_usd_a_month(const Order& order, const Settings& settings) {
  static const ClusterView kNoCluster;
  return price_of(order, {}, Unplaced::Cheapest, kNoCluster, settings, Decimal{1}).usd_per_month;
}

}  // namespace bidgate::policy
