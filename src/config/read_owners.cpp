#include <algorithm>
#include <cctype>

#include "bidgate/text/amounts.h"
#include "bidgate/text/strings.h"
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
  // An address may be written all in capitals, and the provider always passes it in lower case.
  return text.starts_with("AKASH1") ? text::lower(text) : std::string(text);
}

policy::Addresses read_addresses(const Field& list) {
  policy::Addresses addresses;
  for (const Field& item : list.items()) addresses.insert(item.parse(parse_owner));
  return addresses;
}

}  // namespace

policy::Owners read_owners(const Field& owners) {
  allow_keys(owners, {"allow", "deny", "allow_url", "deny_url", "refresh", "max_age", "discounts"});
  policy::Owners all{read_addresses(owners["allow"]), read_addresses(owners["deny"])};
  for (const Field& discount : owners["discounts"].members()) {
    const std::string owner = parse_key(discount, parse_owner);
    const Int128 millionths = discount.parse(text::parse_percent);
    const Decimal share = Decimal::from_attos(millionths * (Decimal::kOne / policy::kMillion));
    if (!all.discounts.emplace(owner, share).second) {
      discount.fail("duplicate key: another one also means " + owner);
    }
  }
  return all;
}

}  // namespace bidgate::config
