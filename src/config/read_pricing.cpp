#include <fmt/core.h>

#include "bidgate/config/fetched.h"
#include "bidgate/text/amounts.h"
#include "bidgate/text/strings.h"
#include "gpu_key.h"
#include "read_settings.h"

namespace bidgate::config {
namespace {

constexpr Decimal kMaxRate{1'000'000};
constexpr Decimal kMaxMultiplier{1000};
constexpr std::int64_t kMaxBlocksPerMonth = 1'000'000'000;

std::string parse_storage_class(std::string_view text) {
  using Slip = std::pair<std::string_view, std::string_view>;
  constexpr std::array<Slip, 5> kSlips{{{"hdd", "write beta1"},
                                        {"ssd", "write beta2"},
                                        {"nvme", "write beta3"},
                                        {kEphemeralClass, "its price is ephemeral_storage"},
                                        {kRamClass, "those volumes are priced as memory"}}};
  std::string name = text::lower(text::trim(text));
  for (const auto& [slip, advice] : kSlips) {
    if (name == slip)
      throw InputError(fmt::format("is no class of persistent storage: {}", advice));
  }
  if (name.empty() ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") != name.npos) {
    throw InputError("is no class of storage: those are default, beta1, beta2 and beta3");
  }
  return name;
}

policy::Rates read_rates(const Field& map, std::string (*parse_name)(std::string_view),
                         std::string_view example) {
  if (map.value().is_scalar()) map.fail(fmt::format("must list prices, as in {}", example));
  policy::Rates rates;
  for (const Field& member : map.members()) {
    // Between braces, YAML reads "h100: 1,350" as a price of 1, and a key 350.
    if (!member && member.key().find_first_not_of("0123456789.") == std::string_view::npos) {
      member.fail("the price before this has a comma: write it without");
    }
    const std::string name = parse_key(member, parse_name);
    add_once(rates, member, name, member.parse(parse_rate));
  }
  return rates;
}

// The lists by class and by card go to `storage` and `gpu`.
void read_monthly_rates(const Field& map, policy::Pricing& pricing, policy::Rates& storage,
                        policy::Rates& gpu) {
  allow_keys(map, {"cpu", "memory", "ephemeral_storage", "storage", "endpoint", "ip", "gpu"});
  read_into(pricing.cpu, map["cpu"], parse_rate);
  read_into(pricing.memory, map["memory"], parse_rate);
  read_into(pricing.ephemeral_storage, map["ephemeral_storage"], parse_rate);
  read_into(pricing.endpoint, map["endpoint"], parse_rate);
  read_into(pricing.ip, map["ip"], parse_rate);
  for (const auto& [name, rate] :
       read_rates(map["storage"], parse_storage_class, "{beta3: 0.04}")) {
    storage[name] = rate;
  }
  gpu = read_rates(map["gpu"], parse_gpu_price_key, "{a100: 950, h100: 1350}");
}

std::vector<policy::ScarcityPoint> read_curve(const Field& map) {
  std::map<std::int64_t, Decimal> by_share;
  for (const Field& point : map.members()) {
    const std::int64_t share = parse_key(point, text::parse_percent);
    const Decimal multiplier = point.decimal();
    if (multiplier.is_zero() || multiplier > kMaxMultiplier) {
      point.fail("a multiplier must be above 0 and at most " + kMaxMultiplier.str());
    }
    if (!by_share.emplace(share, multiplier).second) {
      point.fail("duplicate key: another one also means " + text::exact_percent(share));
    }
  }
  if (by_share.empty()) map.fail("needs at least one point, as in {70%: 1, 95%: 3}");
  std::vector<policy::ScarcityPoint> curve;
  curve.reserve(by_share.size());
  for (const auto& [share, multiplier] : by_share) curve.push_back({share, multiplier});
  return curve;
}

}  // namespace

Decimal parse_rate(std::string_view text) {
  text = text::trim(text);
  if (text.starts_with('$')) text.remove_prefix(1);
  if (text.find(',') != std::string_view::npos) {
    throw InputError(text::in_quotes(text) +
                     " has a comma: write decimals with a point, and no thousands separator");
  }
  const Decimal rate = Decimal::parse(text);
  if (rate > kMaxRate) {
    throw InputError(fmt::format("{} is too large: the most is {}", rate.str(), kMaxRate.str()));
  }
  return rate;
}

policy::Pricing read_agreed_rates(const Field& map, policy::Pricing usual) {
  read_monthly_rates(map, usual, usual.agreed_storage, usual.agreed_gpu);
  return usual;
}

policy::Pricing read_pricing(const Field& pricing) {
  constexpr std::array kPricedByScarcity{Resource::Cpu, Resource::Memory,
                                         Resource::EphemeralStorage, Resource::Gpu};
  for (const std::string_view rate : {"cpu", "memory", "storage", "gpu"}) {
    if (pricing[rate])
      pricing[rate].fail("unknown key here; it belongs under pricing.usd_per_month");
  }
  allow_keys(pricing,
             {"usd_per_month", "minimum_usd_per_month", "scarcity", "blocks_per_month", "akt"});
  policy::Pricing all;
  read_monthly_rates(pricing["usd_per_month"], all, all.storage, all.gpu);
  read_into(all.minimum_usd_per_month, pricing["minimum_usd_per_month"], parse_rate);
  for (const auto& [resource, curve] : by_resource(pricing["scarcity"], kPricedByScarcity)) {
    all.scarcity[resource] = read_curve(curve);
  }
  if (const Field blocks = pricing["blocks_per_month"]; has_value(blocks)) {
    all.blocks_per_month = blocks.integer(1, kMaxBlocksPerMonth);
  }
  read_into(all.akt_usd, pricing["akt"]["usd"], parse_akt_usd);
  return all;
}

}  // namespace bidgate::config
