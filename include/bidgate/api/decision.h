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

namespace bidgate::journal {
struct PastOrder;
}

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
  std::string card;                  // The first that the order names.
  std::optional<std::string> cards;  // As name_cards() gives them. Left out if it names none.
  Decimal max_price;
  std::string denom;
};
BIDGATE_DESCRIBE(OrderTotals, services, replicas, size, gpus, card, cards, max_price, denom)

// "a100 and h100" for two services, "a100 or h100" for a choice, and "any nvidia". Past a few, the
// rest are counted. Empty if it names none.
std::string name_cards(const Order& order);

OrderTotals totals_of(const Order& order, const Overcommit& overcommit);

// What the log and /v1/decisions keep of a decision. Its size does not grow with the order's.
struct DecisionRecord {
  std::string id;  // The same in every answer, and after a restart.
  Time time;
  std::string owner;
  Flat<Decision> decision;
  bool would_decline = false;  // In observe mode: it got a bid that the rules would have refused.
  bool held = false;
  std::vector<journal::Placed> placement;
  std::int64_t placement_omitted = 0;
  OrderTotals request;
  std::optional<double> took_ms;    // Older releases did not journal it.
  std::optional<std::string> dseq;  // If its lease gives one, or it was searched for.
  std::optional<Time> leased;       // If the journal has a lease for it.
};
BIDGATE_DESCRIBE(DecisionRecord, id, time, owner, decision, would_decline, held, placement,
                 placement_omitted, request, took_ms, dseq, leased)

DecisionRecord record_of(const Order& order, const cluster::Bid& bid,
                         const policy::ClusterView& view, const Overcommit& overcommit, Time now,
                         Duration took);
DecisionRecord record_of(const journal::PastOrder& past, const Overcommit& overcommit);

// An order counts under each rule that it failed, even if observe mode bid on it.
struct ReasonCount {
  std::string code;
  std::int64_t orders = 0;
};
BIDGATE_DESCRIBE(ReasonCount, code, orders)

// Of all that match, on every page. `would_decline` is a part of `bids`.
struct DecisionCounts {
  std::int64_t orders = 0, bids = 0, declined = 0, would_decline = 0;
  std::vector<ReasonCount> reasons;  // The commonest first.
};
BIDGATE_DESCRIBE(DecisionCounts, orders, bids, declined, would_decline, reasons)

// GET /v1/decisions. Its filters combine:
//   q=TEXT    Each word is a dseq, or part of the owner, a GPU model, a node or a reason.
//   bid=BOOL, would_decline=BOOL, gpu=BOOL, owner=ADDRESS, reason=CODE (or code=), since=15m
//   limit=N   The page's size, 100 by default.
//   page=     The `next` of the page before, with the same filters.
struct Decisions {
  std::vector<DecisionRecord> decisions;  // Newest first.
  std::optional<std::string> next;        // If older ones match.
  DecisionCounts counts;
  std::string source;          // "journal", or "memory" for the latest since the daemon started.
  std::optional<Time> oldest;  // Of all that the source has. Left out if the hook has never asked.
  std::vector<std::string> notes;  // What is missing, and what to turn on.
};
BIDGATE_DESCRIBE(Decisions, decisions, next, counts, source, oldest, notes)

}  // namespace bidgate::api
