#pragma once

#include "bidgate/policy/settings.h"
#include "keys.h"

namespace bidgate::config {

policy::Reserves read_reserves(const Field& reserve);
std::vector<policy::Ratio> read_ratios(const Field& ratios);
policy::Limits read_limits(const Field& limits);

// These two leave the keys of lists and feeds to the reader of the daemon's settings.
policy::Owners read_owners(const Field& owners, const policy::Pricing& usual);
policy::Pricing read_pricing(const Field& pricing);
// The usual prices, but for those that a contract's usd_per_month names.
policy::Pricing read_agreed_rates(const Field& map, policy::Pricing usual);

inline constexpr std::int64_t kMaxOvercommitPercent = 10'000;

// USD a month, such as "1.60" or "$950".
Decimal parse_rate(std::string_view text);

// A ratio's bound: a size, or thousandths of a CPU or GPU.
bool is_size(policy::Measure measure);

}  // namespace bidgate::config
