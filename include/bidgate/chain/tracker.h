#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "bidgate/akash/chain_rpc.h"
#include "bidgate/chain/symptoms.h"
#include "bidgate/cluster/chain_news.h"
#include "bidgate/model/chain.h"

namespace bidgate::chain {

// What a story needs from the RPC node, besides events.
struct Lack {
  enum class Kind : std::uint8_t { Order, WinningBid };

  Kind kind = Kind::Order;
  OrderId order;
};

// Makes a story of each order, and ties each hook call to its order. It reads no clock.
//
//   hook call ──► untied ── an order of its owner and shape ──► tied ── our bid ──► confirmed
//                    └───────────── our bid, with its owner and price ─────────────────┘
//
// The hook is not told the order's id, and mostly runs before its block is read. Identical orders
// of one owner take their calls in turn, and a bid corrects that. Only recent stories are in
// memory. Others are recalled when an event names them.
class Tracker {
 public:
  using Recall = std::function<std::optional<OrderStory>(const OrderId&)>;
  // Stories this much older than the last block may still have work to do.
  static constexpr Duration kMemory = std::chrono::hours(1);

  Tracker(std::string provider, ChainPosition position, Recall recall, Time now);
  // Before anything else, for each stored story of the last kMemory.
  void resume(OrderStory story);

  void called(HookCall call);
  // The hook may have got no answer just now, or another copy's.
  void note_silence(Time now);
  // The node's latest block, each time that it says.
  void note_tip(std::int64_t height, Time now);
  // Blocks must come in order, and once.
  void read_block(const akash::BlockResults& block, Time block_time, Time now);
  // Makes the next block the first of a network.
  void start_at(const std::string& network, std::int64_t height);
  // Those before `height` cannot be had.
  void skip_to(std::int64_t height);

  // The next three ignore a story that is no longer in memory.
  // `unsuited` says that it asks for what the provider's record lacks.
  void read_order(const OrderId& id, std::optional<Order> order, bool unsuited = false);
  void read_cards(const OrderId& id, std::vector<Card> cards);
  // Why the provider would refuse it. With no cause, it should have reached the hook.
  void explain(const OrderId& id, std::vector<Cause> refusals);

  // Does what has become due. Call it after each batch of the above, and about once a second.
  void settle(Time now, bool at_tip);

  bool has_news() const { return !news_.empty(); }
  // Each gives what is new since its last call.
  std::vector<cluster::BidNews> take_news() { return std::exchange(news_, {}); }
  std::vector<Lack> take_lacks() { return std::exchange(lacks_, {}); }

  // Stories stay in memory until they are saved. If `write` throws, they still are unsaved.
  using Write = std::function<void(const ChainPosition&, const std::vector<OrderStory>&)>;
  using UsdPerCoin = std::function<std::optional<Decimal>(const std::string& denom)>;
  void save(const UsdPerCoin& usd_per_coin, const Write& write);
  std::size_t unsaved() const { return changed_.size() + (calls_changed_ ? 1 : 0); }

  const OrderStory* find(const OrderId& id) const;
  // Without its calls.
  const ChainPosition& position() const { return position_; }
  const Symptoms& symptoms() const { return symptoms_; }

 private:
  struct Entry {
    OrderStory story;
    std::int64_t height = 0;          // Of its block, if that was read since the start.
    std::optional<Time> seen_to_end;  // By our own clock.
    Time bid_time = Time::max();  // Of the block with our bid, if that was read since the start.
    bool unread = false;
    bool unsuited = false;
    bool bid_unasked = false;
    cluster::OnChain told = cluster::OnChain::Unknown;  // Of its call's hold.
  };
  struct Untied {
    HookCall call;
    bool searched_widely = false;
  };
  // When something began that should have an end soon.
  struct Begun {
    Time time;
    std::optional<std::int64_t> height;  // Of the chain's tip, if that was known.
  };
  using Entries = std::map<OrderId, Entry>;
  using Calls = std::list<Untied>;  // Oldest first.
  struct Candidate {
    const HookCall* call = nullptr;
    Entry* tied_to = nullptr;
    Calls::iterator untied;  // If it is tied to none.
  };

  // tracker.cpp
  Entry* entry_for(const akash::MarketEvent& event, Time now);
  void apply(const akash::MarketEvent& event, Entry& entry, Time now);
  void note_lacks(Entry& entry);
  void note_running(Time now);
  bool was_running(const Entry& entry) const;
  bool worth_keeping(const Entry& entry) const;
  void forget_the_old();
  void touch(const Entry& entry);

  // ties.cpp
  std::ranges::subrange<Entries::iterator> orders_of(const std::string& owner);
  static std::pair<bool, bool> doubt_about(const HookCall& call, const Entry& entry);
  void offer(HookCall call);
  Entry* order_for(const HookCall& call, bool widely);
  Entry* order_of_any_size_for(const HookCall& call);
  void find_call_by_shape(Entry& entry);
  Duration out_of_time(const HookCall& call, const Entry& entry) const;
  bool can_have_made_bid(const HookCall& call, const Entry& entry) const;
  std::vector<Candidate> candidates_for_bid(Entry& entry);
  void find_call_by_bid(Entry& entry);
  void search_widely();
  void tie(Entry& entry, HookCall call);
  HookCall untie(Entry& entry);
  HookCall take(Calls::iterator call);
  void tell(Entry& entry, cluster::OnChain state);
  void tell_holds();

  // symptoms.cpp
  void note_overdue(Time now);

  std::string provider_;
  ChainPosition position_;
  Recall recall_;
  Entries entries_;
  std::set<OrderId> changed_;
  std::map<std::string, Calls> untied_;  // By owner.
  std::size_t untied_count_ = 0;
  bool calls_changed_ = false;
  Time swept_;
  std::size_t sweep_above_ = 0;  // Stories in memory.

  std::int64_t tip_ = 0;
  bool at_tip_ = false;
  std::optional<std::int64_t> first_live_height_;
  std::set<OrderId> to_tell_;
  std::vector<cluster::BidNews> news_;
  std::vector<Lack> lacks_;

  Symptoms symptoms_;
  std::map<cluster::HoldId, Begun> awaiting_bid_;
  std::deque<std::pair<OrderId, Begun>> awaiting_call_;
};

}  // namespace bidgate::chain
