#pragma once

// The little that bidgate keeps of the chain: one story for each order on the network.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bidgate/model/order.h"
#include "bidgate/model/order_id.h"
#include "bidgate/model/time.h"

namespace bidgate {

// For a whole order, per block.
struct Coins {
  std::string denom;
  Decimal amount;

  auto operator<=>(const Coins&) const = default;
};

// Why an order got no bid: one of the codes below, or a reason's code if bidgate declined it.
struct Cause {
  std::string code;
  // What orders with the same remedy share: "region=us-west", "beta3", an auditor's address, the
  // room to add. It can be a tenant's text, as can the message.
  std::string subject;
  std::string message;

  bool operator==(const Cause&) const = default;
};

// Why an order never reached the hook.
namespace causes {
inline constexpr std::string_view kAttribute = "attribute";
inline constexpr std::string_view kAuditor = "auditor";
inline constexpr std::string_view kCapability = "capability";
inline constexpr std::string_view kInvalid = "invalid_order";
inline constexpr std::string_view kNoRoom = "no_room";
// It passes every check that the provider is known to make.
inline constexpr std::string_view kUnexplained = "unexplained";
// bidgate was not running or not answering, so the provider may have asked.
inline constexpr std::string_view kNotRunning = "not_running";
// The RPC node did not give the order, or the provider's record, or the room was not known. It has
// a subject only if a setting would show that room: one of the two below.
inline constexpr std::string_view kNotChecked = "not_checked";
inline constexpr std::string_view kIpSetting = "provider.ip_operator_url";
inline constexpr std::string_view kStorageSetting = "provider.status_url";

// In the subject of a capability or an auditor: between choices, and between an auditor that knows
// us and an attribute that it has not signed.
inline constexpr std::string_view kOr = " or ";
inline constexpr std::string_view kToSign = " to sign ";
}  // namespace causes

bool has_cause(const std::vector<Cause>& causes, std::string_view code);

// One run of the hook.
struct HookCall {
  Time time;
  Order order;
  std::optional<Decimal> price;  // What it answered, per block. Nothing for a decline.
  std::vector<Cause> reasons;    // The rules that failed. In observe mode a price can have some.
  std::uint64_t hold = 0;

  bool operator==(const HookCall&) const = default;
};

struct ChainLease {
  std::string provider;
  bool ours = false;
  Coins price;
  Time started;
  std::optional<Time> ended;
  // For each service, the card that the winner offered. Empty unless the order left that open and
  // the winning bid was read.
  std::vector<Card> cards;

  bool operator==(const ChainLease&) const = default;
};

// Times are those of blocks.
struct OrderStory {
  OrderId id;
  Time created;  // Or when it was first heard of, if that is not known.
  bool seen_created = false;
  // As the hook would be given it, but with every card that the tenant accepts. Nothing until the
  // RPC node has given it.
  std::optional<Order> order;
  std::vector<Cause> causes;  // Why it would not reach the hook. Empty if it did.
  std::optional<HookCall> call;
  std::optional<Coins> our_bid;
  bool our_bid_closed = false;  // Before any lease.
  std::int64_t rival_bids = 0;
  std::optional<Coins> lowest_rival;
  std::optional<ChainLease> lease;
  std::optional<Time> closed;
  // What a million of its denomination were worth when it was read, if that was known.
  std::optional<Decimal> usd_per_coin;

  bool operator==(const OrderStory&) const = default;
};

// From the chain, or else from its hook call. Null if it has neither.
const Order* order_in(const OrderStory& story);

enum class OrderOutcome : std::uint8_t { NotAsked, Declined, Open, Won, Lost, Closed };

// A lease's end changes no outcome: it stays won or lost.
OrderOutcome outcome_of(const OrderStory& story);
// "not_asked", "declined" and so on.
std::string_view name_of(OrderOutcome outcome);

// How far the chain has been read. It is stored with the stories that it led to.
struct ChainPosition {
  std::string network;  // Empty before the first block.
  std::int64_t height = 0;
  Time block_time;
  Time first_block_time;
  std::int64_t blocks_missed = 0;  // Those that the RPC node no longer had.
  // When bidgate was running to answer the hook, oldest first. Only the recent spans are kept.
  struct Span {
    Time from;
    Time to;

    bool operator==(const Span&) const = default;
  };
  std::vector<Span> running;
  std::vector<HookCall> calls;  // Those that have no order yet.

  bool operator==(const ChainPosition&) const = default;
};

}  // namespace bidgate
