#pragma once

// What the config's URLs answer. Each reader throws InputError for anything but a good answer, such
// as an error page, so that the last good value can stay. No message quotes the answer.

#include <string_view>

#include "bidgate/model/decimal.h"
#include "bidgate/policy/settings.h"

namespace bidgate::config {

inline constexpr std::size_t kMaxListBytes = std::size_t{8} << 20;
inline constexpr std::size_t kMaxFeedBytes = std::size_t{1} << 20;

// Every address in the text, as for the stock script's grep, but for those after a "#". Text that
// has no address must be comments alone.
policy::Addresses parse_address_list(std::string_view text);

// The USD price of AKT at a JSON pointer.
Decimal parse_feed(std::string_view json, std::string_view pointer);

// Above 0, and at most 1,000,000.
Decimal parse_akt_usd(std::string_view text);

}  // namespace bidgate::config
