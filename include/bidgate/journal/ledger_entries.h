#pragma once

// What the ledger holds. docs/journal-format.md has its format.

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bidgate/model/own_leases.h"

namespace bidgate::journal {

// A calendar month in UTC, as the number of months since January of the year 0.
using Month = std::int64_t;
Month month_of(Time time);
Time start_of_month(Month month);

// The month of a price in USD a month.
inline constexpr Duration kPricedMonth = std::chrono::hours(730);

// What a lease has, as far as its pods or its order tell.
struct LeaseShape {
  std::int64_t pods = 0;  // Both are 0 if it is from the order.
  std::int64_t bound_pods = 0;
  Decimal usd_per_month;  // At the rates of the time when it was seen.
  // What its GPUs of each model cost at those rates. The empty name is that of unlabelled ones.
  std::map<std::string, Decimal> gpu_costs;

  bool operator==(const LeaseShape&) const = default;
};

// As in OwnLease.
struct ChainTerms {
  std::string network;
  Coins price;
  std::int64_t created_height = 0;
  std::int64_t closed_height = 0;
  std::optional<Decimal> paid;          // Only once it is final.
  std::optional<Decimal> usd_per_coin;  // The first that was known, so that past months stay put.

  bool operator==(const ChainTerms&) const = default;
};

struct LedgerLease {
  OrderId id;                  // Its number may be unknown.
  std::string namespace_name;  // Empty if only the chain has shown it.
  Time started;
  std::optional<Time> ended;  // Of its namespace.
  std::optional<Decimal> bid_usd_per_month;
  std::optional<LeaseShape> shape;
  std::optional<ChainTerms> chain;

  bool in_cluster() const { return !namespace_name.empty() && !ended; }
  bool open_on_chain() const { return chain && chain->closed_height == 0; }
  bool operator==(const LedgerLease&) const = default;
};

// In GPU-milliseconds, or in GPUs at one moment. Every installed GPU is in one of the four.
struct GpuUse {
  std::int64_t leased = 0;
  std::int64_t own = 0;
  std::int64_t free = 0;
  std::int64_t out_of_service = 0;

  GpuUse& operator+=(const GpuUse& more);
  bool operator==(const GpuUse&) const = default;
};
using GpusByModel = std::map<std::string, GpuUse>;

struct GpuMonth {
  Duration observed{};
  GpusByModel models;

  bool operator==(const GpuMonth&) const = default;
};
using GpuMonths = std::map<Month, GpuMonth>;

// All that is not about one lease.
struct LedgerSummary {
  std::optional<Time> first_seen;  // When the cluster was first watched.
  Time watched_until;  // The leases that have not ended are known to have run until then.
  Time journal_until;  // Up to when it has all the leases that the journal has.
  GpuMonths gpus;
  std::string
      network;  // The last that was followed. As in OwnLeaseNews, it names the provider too.
  // By network, the first and the last block that is known of each month, in order.
  std::map<std::string, std::vector<BlockTime>> blocks;
  bool incomplete = false;                       // It is in memory, and some leases found no room.
  std::vector<std::string> networks_in_cluster;  // Those of which the cluster has shown a lease.

  bool operator==(const LedgerSummary&) const = default;
};

}  // namespace bidgate::journal
