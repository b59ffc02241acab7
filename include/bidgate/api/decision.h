#pragma once

// POST /v1/bid and GET /v1/decisions.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bidgate/api/json.h"
#include "bidgate/journal/record.h"
#include "bidgate/policy/decision.h"

namespace bidgate::api {

// For a list whose length a tenant or another provider chose.
template <typename Item>
std::vector<Item> first_of(const std::vector<Item>& list, std::ptrdiff_t most) {
  return {list.begin(), list.begin() + std::min(std::ssize(list), most)};
}

struct Reason {
  std::string code;
  std::string message;

  static constexpr std::array kMayLack{"message"};
};
BIDGATE_DESCRIBE(Reason, code, message)

std::vector<Reason> reasons_of(const std::vector<policy::Reason>& reasons);

// "gpu_reserve: 16 CPU would leave ...; ratio: ...", on one line.
std::string describe(const std::vector<Reason>& reasons);

// A decline has reasons alone.
struct Decision {
  bool bid = false;
  std::optional<Money> price;
  std::optional<std::string> denom;
  std::optional<Money> usd_per_month;
  std::vector<Reason> reasons;
  std::optional<std::vector<journal::Placed>> placement;
};
BIDGATE_DESCRIBE(Decision, bid, price, denom, usd_per_month, reasons, placement)

// Without a view, the placement is left out, so that no node is named.
Decision decision_of(const Order& order, const policy::Decision& decision,
                     const policy::ClusterView* view);

struct Size {
  std::int64_t cpu_millis = 0, memory_bytes = 0, ephemeral_storage_bytes = 0;

  static constexpr std::array kMayLack{"cpu_millis", "memory_bytes", "ephemeral_storage_bytes"};
  bool operator==(const Size&) const = default;
};
BIDGATE_DESCRIBE(Size, cpu_millis, memory_bytes, ephemeral_storage_bytes)

inline Size size_of(const Resources& amounts) {
  return {amounts.cpu_millis, amounts.memory_bytes, amounts.ephemeral_storage_bytes};
}

struct OrderTotals {
  std::int64_t services = 0, replicas = 0;
  Flat<Size> size;
  std::int64_t gpus = 0;
  std::string card;  // The first that the order names.
  Decimal max_price;
  std::string denom;
};
BIDGATE_DESCRIBE(OrderTotals, services, replicas, size, gpus, card, max_price, denom)

OrderTotals totals_of(const Order& order, const Overcommit& overcommit);

// What the log and /v1/decisions keep of a decision. Its size does not grow with the order's.
struct DecisionRecord {
  Time time;
  std::string owner;
  Flat<Decision> decision;
  bool would_decline = false;  // In observe mode: it got a bid that the rules would have refused.
  bool held = false;
  std::vector<journal::Placed> placement;
  std::int64_t placement_omitted = 0;
  OrderTotals request;
  double took_ms = 0;
};
BIDGATE_DESCRIBE(DecisionRecord, time, owner, decision, would_decline, held, placement,
                 placement_omitted, request, took_ms)

DecisionRecord record_of(const Order& order, const cluster::Bid& bid,
                         const policy::ClusterView& view, const Overcommit& overcommit, Time now,
                         Duration took);

struct Decisions {
  std::vector<DecisionRecord> decisions;
};
BIDGATE_DESCRIBE(Decisions, decisions)

}  // namespace bidgate::api
