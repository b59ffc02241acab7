#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bidgate/api/earnings.h"
#include "bidgate/journal/ledger.h"

namespace bidgate::reports {

// "2026-01". The first throws InputError.
journal::Month parse_month(std::string_view text);
std::string name_of_month(journal::Month month);

inline constexpr std::int64_t kMostMonths = 120;
inline constexpr std::int64_t kMostOwnersListed = 1000;

struct EarningsQuestion {
  Time now;
  journal::Month first_month = 0;
  journal::Month last_month = 0;
  std::string owner;  // Empty for all.
  std::int64_t owners_listed = 50;
  // Only for estimating when a block was, beyond those whose times are known.
  std::int64_t blocks_per_month = 0;
  bool chain_is_followed = false;
  bool standby = false;
};

// By default, the twelve that end with `to`, or with this one. Throws InputError.
void set_months(EarningsQuestion& question, std::optional<journal::Month> from,
                std::optional<journal::Month> to);

// Memory grows with the months, the models and the owners listed, and with nothing else.
api::Earnings report_earnings(const journal::Ledger& ledger, const EarningsQuestion& question);

struct CsvPage {
  std::string text;
  std::vector<std::string> warnings;  // As in the report's notes.
  std::string next_after;             // Empty on the last page.
};

inline constexpr std::size_t kCsvPageBytes = 2 * kMebibyte;

// With `after`, it is the page of owners that follows that one, or the first if that is empty.
// Without, the owners that find no room are summed in the last rows.
CsvPage earnings_csv(const journal::Ledger& ledger, const EarningsQuestion& question,
                     const std::optional<std::string>& after, std::size_t bytes = kCsvPageBytes);

}  // namespace bidgate::reports
