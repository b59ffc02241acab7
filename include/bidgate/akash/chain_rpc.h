#pragma once

// What bidgate asks of a chain's RPC node, and what it keeps of the answers. Every request is a
// GET, given here as its path and query. Every reader throws RpcError if the node says no, and
// InputError if the text is not such an answer.

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "bidgate/akash/chain_order.h"
#include "bidgate/model/chain.h"

namespace bidgate::akash {

inline constexpr std::size_t kMaxBlockBytes = std::size_t{1} << 30;
inline constexpr std::size_t kMaxBlockEvents = 500'000;
// Of any other answer. It has room for an order that fills a block.
inline constexpr std::size_t kMaxAnswerBytes = std::size_t{32} << 20;
// Of a bid, a provider or its audits, which take many times as much once they are decoded.
inline constexpr std::size_t kMaxRecordBytes = std::size_t{1} << 20;
// An order that takes more on the chain is not decoded, and gets a Group::fault.
inline constexpr std::size_t kMaxGroupBytes = std::size_t{256} << 10;
// So that no arithmetic on heights can overflow.
inline constexpr std::int64_t kMaxHeight = std::int64_t{1} << 53;

// Health shows its text to anyone, so it never quotes the node's errors, which can echo the URL.
class RpcError : public std::runtime_error {
 public:
  enum class Kind : std::uint8_t {
    NotYet,          // The block has not come.
    NotRun,          // It has come, and its results are still to come or are gone.
    Pruned,          // The node no longer has it.
    NoResults,       // The node keeps no block results at all.
    NotFound,        // A query's object is not there, or not yet.
    UnknownVersion,  // The node does not serve a query's path.
    Other,
  };

  RpcError(Kind why, const std::string& message, std::int64_t lowest = 0)
      : std::runtime_error(message), kind(why), lowest_height(lowest) {}

  Kind kind;
  std::int64_t lowest_height;  // For Pruned, if the node says.
};

struct NodeStatus {
  std::string network;  // Printable, and short.
  std::int64_t earliest_height = 0;
  std::int64_t latest_height = 0;
  Time latest_time;
  bool catching_up = false;
  Time earliest_time;  // The epoch, if the node does not say.
};

struct MarketEvent {
  enum class Kind : std::uint8_t {
    OrderCreated,
    OrderClosed,
    BidCreated,
    BidClosed,
    LeaseCreated,
    LeaseClosed,
  };

  Kind kind = Kind::OrderCreated;
  OrderId order;
  std::string provider;  // Of a bid or a lease.
  Coins price;           // Of a new bid or lease.

  bool operator==(const MarketEvent&) const = default;
};

struct BlockResults {
  std::int64_t height = 0;
  std::vector<MarketEvent> events;  // Of the transactions that succeeded, in their order.
  // Market events of a version that this release does not know, or that it could not read.
  std::int64_t unreadable_events = 0;

  bool operator==(const BlockResults&) const = default;
};

std::string status_request();
NodeStatus parse_node_status(std::string_view body);

std::string header_request(std::int64_t height);
Time parse_block_time(std::string_view body);

std::string block_results_request(std::int64_t height);

// Takes the answer in pieces of any size, and keeps nothing but the market's events. It throws
// InputError at once for an answer that is past the limits.
class BlockResultsReader {
 public:
  BlockResultsReader();
  ~BlockResultsReader();

  void read(std::string_view piece);
  BlockResults finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct OrderOnChain {
  enum class State : std::uint8_t { Open, Leased, Closed };

  State state = State::Open;
  Group group;
};

std::string order_request(const OrderId& order);
OrderOnChain parse_order_answer(std::string_view body);

struct BidOnChain {
  enum class State : std::uint8_t { Open, Won, Lost, Closed };

  State state = State::Open;
  Coins price;
  std::vector<Card> cards;  // For each entry of its offer. An empty one where it has no GPU.
};

std::string bid_request(const OrderId& order, const std::string& provider);
BidOnChain parse_bid_answer(std::string_view body);

std::string provider_request(const std::string& provider);
std::vector<Attribute> parse_provider_answer(std::string_view body);

std::string audits_request(const std::string& provider);
// A provider that nobody has audited is no error.
std::vector<Audit> parse_audits_answer(std::string_view body);

}  // namespace bidgate::akash
