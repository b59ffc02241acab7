#pragma once

// What one lease earned in each month.

#include <array>
#include <functional>
#include <map>
#include <set>
#include <vector>

#include "bidgate/reports/earnings.h"

namespace bidgate::reports {

// Billionths of a dollar. Times a month's microseconds, that stays within 128 bits.
using Nanos = Int128;

enum class Basis : std::uint8_t { Chain, ChainInAkt, Bid, Rates };
inline constexpr std::size_t kBases = 4;

// The follower is always a little behind. Further than this, it has stopped.
inline constexpr Duration kChainLag = std::chrono::minutes(5);

class Accrual {
 public:
  using Earn = std::function<void(journal::Month, Basis, Nanos)>;

  Accrual(const journal::LedgerSummary& summary, const EarningsQuestion& question);

  // Calls `earn` for each of the question's months in which the lease ran, in order.
  void accrue(const journal::LedgerLease& lease, const Earn& earn);

  // What the leases so far have shown.
  std::int64_t unpriced_leases() const { return unpriced_; }
  // Months whose start divides a lease's blocks, with no block's time known near it.
  const std::set<journal::Month>& rough_starts() const { return rough_starts_; }

 private:
  struct MonthStart {
    std::int64_t height = 0;  // Of the last block before it.
    bool rough = false;
  };
  struct Network {
    BlockTime tip;
    std::vector<MonthStart> starts;  // Of the question's months, and of the one after.
  };

  void by_blocks(const journal::ChainTerms& terms, const Network& network, const Earn& earn);
  void by_time(Time from, Time to, Decimal usd_per_month, Basis basis, const Earn& earn) const;

  const EarningsQuestion& question_;
  Time watched_until_;
  // A former address of which the cluster never had a lease was somebody else's.
  std::set<std::string> ours_;
  std::vector<Time> starts_;
  std::map<std::string, Network> networks_;
  std::int64_t unpriced_ = 0;
  std::set<journal::Month> rough_starts_;
};

// Its part of each amount for each model's name. The parts add up to kWholeLease.
inline constexpr std::int64_t kWholeLease = 1'000'000'000;
std::map<std::string, std::int64_t> shares_of(const journal::LedgerLease& lease);
std::string model_name(const std::string& model);

}  // namespace bidgate::reports
