#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "bidgate/text/amounts.h"
#include "bidgate/text/strings.h"
#include "gpu_key.h"
#include "read_settings.h"

namespace bidgate::config {
namespace {

std::string parse_owner(std::string_view text) {
  constexpr std::size_t kMaxLength = 128;
  text = text::trim(text);
  const auto fits = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; };
  if (text.empty() || text.size() > kMaxLength || !std::ranges::all_of(text, fits)) {
    throw InputError(text::in_quotes(text) + " is not one address, such as akash1fxa9ss3dg6nq...");
  }
  return text::normal_address(text);
}

policy::Addresses read_addresses(const Field& list) {
  policy::Addresses addresses;
  for (const Field& item : list.items()) addresses.insert(item.parse(parse_owner));
  return addresses;
}

policy::Contract read_contract(const Field& map, const policy::Pricing& usual) {
  constexpr std::int64_t kMostGpus = 1'000'000;
  allow_keys(map, {"keep_gpus", "usd_per_month"});
  const Field keep = map["keep_gpus"];
  if (!has_value(map["usd_per_month"]) && !has_value(keep)) {
    map.fail("needs keep_gpus, usd_per_month or both");
  }
  if (keep && keep.value().is_scalar()) keep.fail("must list models, as in {h100: 8}");
  policy::Contract contract{.pricing = read_agreed_rates(map["usd_per_month"], usual)};
  for (const Field& gpus : keep.members()) {
    const std::string model = parse_key(gpus, parse_gpu_model);
    add_once(contract.keep_gpus, gpus, model, gpus.integer(0, kMostGpus));
  }
  return contract;
}

policy::Contracts read_contracts(const Field& map, const policy::Pricing& usual) {
  // Every order is judged against each.
  constexpr std::size_t kMostContracts = 1000;
  const std::vector<Field> members = map.members();
  if (members.size() > kMostContracts)
    map.fail(fmt::format("has more than {} contracts", kMostContracts));
  policy::Contracts contracts;
  for (const Field& contract : members) {
    const std::string owner = parse_key(contract, parse_owner);
    add_once(contracts, contract, owner, read_contract(contract, usual));
  }
  return contracts;
}

}  // namespace

policy::Owners read_owners(const Field& owners, const policy::Pricing& usual) {
  allow_keys(owners, {"allow", "deny", "allow_url", "deny_url", "refresh", "max_age", "discounts",
                      "contracts"});
  policy::Owners all{read_addresses(owners["allow"]), read_addresses(owners["deny"])};
  for (const Field& discount : owners["discounts"].members()) {
    const std::string owner = parse_key(discount, parse_owner);
    const Int128 millionths = discount.parse(text::parse_percent);
    const Decimal share = Decimal::from_attos(millionths * (Decimal::kOne / policy::kMillion));
    add_once(all.discounts, discount, owner, share);
  }
  all.contracts = read_contracts(owners["contracts"], usual);
  return all;
}

}  // namespace bidgate::config
