#include "write_settings.h"

#include "bidgate/text/amounts.h"
#include "read_settings.h"

namespace bidgate::config {
namespace {

using policy::Portion;

std::string spell(Resource resource, std::int64_t amount) {
  return text::exact_amount(resource, amount);
}

std::string spell(Resource resource, Portion portion) {
  return portion.millionths ? text::exact_percent(portion.value) : spell(resource, portion.value);
}

template <typename Amount>
void write_by_resource(Outline& map, const std::map<Resource, Amount>& amounts) {
  for (const auto& [resource, amount] : amounts)
    map[name_of(resource)].set(spell(resource, amount));
}

// Those that differ from what the reader would fill in.
void write_reserved(Outline& map, const Resources& amounts, const Resources& inherited = {}) {
  for (const Resource resource : policy::kReserved) {
    if (amounts[resource] == inherited[resource]) continue;
    map[name_of(resource)].set(spell(resource, amounts[resource]));
  }
}

void write_gpu_reserve(Outline& map, const policy::GpuReserve& reserve) {
  if (!reserve.on()) return;
  write_reserved(map, reserve.each);
  map["adaptive"].set(reserve.adaptive ? "true" : "false");
  map["max_stranded_per_gpu"].set(reserve.max_stranded_per_gpu.str());
  for (const auto& [model, amounts] : reserve.models) {
    const Resources always_cpu_and_memory{-1, -1, reserve.each.ephemeral_storage_bytes};
    write_reserved(map["models"].add(model), amounts, always_cpu_and_memory);
  }
}

void write_reserves(Outline& map, const policy::Reserves& reserves) {
  write_gpu_reserve(map["per_idle_gpu"], reserves.per_idle_gpu);

  const policy::UpdateHeadroom& headroom = reserves.update_headroom;
  std::map<Resource, Portion> portions{{Resource::Cpu, headroom.cpu},
                                       {Resource::Memory, headroom.memory},
                                       {Resource::EphemeralStorage, headroom.ephemeral_storage}};
  std::erase_if(portions, [](const auto& entry) { return entry.second.value == 0; });
  write_by_resource(map["update_headroom"], portions);
  if (headroom.largest_replica) map["update_headroom"]["largest_replica"].set("true");

  if (const auto& storage = reserves.per_idle_storage; storage.each != Resources{}) {
    map["per_idle_storage"]["per"].set(text::exact_bytes(storage.per_bytes));
    write_reserved(map["per_idle_storage"], storage.each);
  }
  write_reserved(map["per_idle_ip"], reserves.per_idle_ip);
}

void write_ratio(Outline& map, const policy::Ratio& ratio) {
  const auto spell_bound = is_size(ratio.resource) ? text::exact_bytes : format_cpus;
  map["resource"].set(name_in(kMeasures, ratio.resource));
  map["per"].set(name_in(kMeasures, ratio.per));
  if (ratio.min) map["min"].set(spell_bound(*ratio.min));
  if (ratio.max) map["max"].set(spell_bound(*ratio.max));
  map["applies_to"].set(name_in(kOrderKinds, ratio.applies_to));
}

using Rate = std::pair<std::string_view, Decimal policy::Pricing::*>;
constexpr std::array kPlainRates{
    Rate{"cpu", &policy::Pricing::cpu}, Rate{"memory", &policy::Pricing::memory},
    Rate{"ephemeral_storage", &policy::Pricing::ephemeral_storage},
    Rate{"endpoint", &policy::Pricing::endpoint}, Rate{"ip", &policy::Pricing::ip}};

void write_rates(Outline& map, const policy::Rates& rates) {
  for (const auto& [name, rate] : rates) map.add(name).set(rate.str());
}

void write_contract(Outline& map, const policy::Contract& contract, const policy::Pricing& usual) {
  for (const auto& [model, gpus] : contract.keep_gpus)
    map["keep_gpus"].add(model).set(std::to_string(gpus));
  const policy::Pricing& agreed = contract.pricing;
  Outline& rates = map["usd_per_month"];
  for (const auto& [name, rate] : kPlainRates) {
    if (agreed.*rate != usual.*rate) rates[name].set((agreed.*rate).str());
  }
  write_rates(rates["storage"], agreed.agreed_storage);
  write_rates(rates["gpu"], agreed.agreed_gpu);
}

void write_owners(Outline& map, const policy::Owners& owners, const policy::Pricing& usual) {
  for (const std::string& owner : owners.allow) map["allow"].add_item().set(owner);
  for (const std::string& owner : owners.deny) map["deny"].add_item().set(owner);
  for (const auto& [owner, share] : owners.discounts) {
    map["discounts"].add(owner).set((share * 100).str() + "%");
  }
  for (const auto& [owner, contract] : owners.contracts) {
    write_contract(map["contracts"].add(owner), contract, usual);
  }
}

void write_pricing(Outline& map, const policy::Pricing& pricing) {
  Outline& rates = map["usd_per_month"];
  for (const auto& [name, rate] : kPlainRates) rates[name].set((pricing.*rate).str());
  write_rates(rates["storage"], pricing.storage);
  write_rates(rates["gpu"], pricing.gpu);

  if (!pricing.minimum_usd_per_month.is_zero()) {
    map["minimum_usd_per_month"].set(pricing.minimum_usd_per_month.str());
  }
  for (const auto& [resource, curve] : pricing.scarcity) {
    for (const auto& [share, multiplier] : curve) {
      map["scarcity"][name_of(resource)].add(text::exact_percent(share)).set(multiplier.str());
    }
  }
  map["blocks_per_month"].set(std::to_string(pricing.blocks_per_month));
  if (pricing.akt_usd) map["akt"]["usd"].set(pricing.akt_usd->str());
}

}  // namespace

void write_settings(Outline& root, const policy::Settings& settings) {
  root["mode"].set(name_in(policy::kModeNames, settings.mode));
  const auto percent = [](std::int64_t factor) { return std::to_string((factor - 1) * 100); };
  Outline& overcommit = root["provider"]["overcommit_pct"];
  overcommit["cpu"].set(percent(settings.overcommit.cpu));
  overcommit["memory"].set(percent(settings.overcommit.memory));
  overcommit["storage"].set(percent(settings.overcommit.storage));

  write_reserves(root["reserve"], settings.reserve);
  for (const policy::Ratio& ratio : settings.ratios) write_ratio(root["ratios"].add_item(), ratio);
  Outline& limits = root["limits"];
  write_by_resource(limits["max_leased"], settings.limits.max_leased);
  if (settings.limits.max_leased_applies_to != policy::AppliesTo::All) {
    limits["max_leased"]["applies_to"].set(
        name_in(kOrderKinds, settings.limits.max_leased_applies_to));
  }
  write_by_resource(limits["per_owner"], settings.limits.per_owner);
  write_by_resource(limits["per_replica"]["min"], settings.limits.replica_min);
  write_by_resource(limits["per_replica"]["max"], settings.limits.replica_max);
  write_owners(root["owners"], settings.owners, settings.pricing);
  write_pricing(root["pricing"], settings.pricing);
}

}  // namespace bidgate::config
