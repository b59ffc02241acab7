#pragma once

// A chain with a block every six seconds, and the production Tracker reading it.

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "bidgate/chain/tracker.h"

namespace bidgate::testing {

inline constexpr Duration kBlockTime = std::chrono::seconds(6);

class ModelChain {
 public:
  static constexpr const char* kProvider = "akash1us";

  // What is wrong with the RPC node.
  struct Faults {
    bool down = false;
    std::int64_t blocks_behind = 0;
    bool queries_fail = false;
  };

  explicit ModelChain(Time now)
      : start_(now), tracker_(kProvider, {}, [](const OrderId&) { return std::nullopt; }, now) {
    tracker_.start_at("model", 1);
  }

  Time next_block(Time now) const {
    return start_ + ((now - start_) / kBlockTime + 1) * kBlockTime;
  }

  // `block` is one of the times above.
  void emit(Time block, akash::MarketEvent event) {
    events_[(block - start_) / kBlockTime].push_back(std::move(event));
  }
  void create(Time block, const OrderId& id, const Order& order) {
    orders_[id] = order;
    emit(block, {akash::MarketEvent::Kind::OrderCreated, id});
  }
  void called(HookCall call) { tracker_.called(std::move(call)); }

  // One turn of the follower.
  cluster::ChainRead follow(Time now) {
    const std::int64_t tip = (now - start_ - kTimeToRun) / kBlockTime - faults.blocks_behind;
    if (!faults.down) {
      tracker_.note_tip(tip, now);
      for (std::int64_t height = tracker_.position().height + 1; height <= tip; ++height) {
        tracker_.read_block({height, events_[height]}, start_ + height * kBlockTime - stamp_lag,
                            now);
      }
      if (!faults.queries_fail) answer_queries();
    }
    // It takes a while to tell a node that is stuck from a block that is slow.
    const bool current = now - (start_ + tracker_.position().height * kBlockTime) < kTimeToNotice;
    tracker_.settle(now, current);
    return {current, tracker_.take_news()};
  }

  Faults faults;
  // How much older than its block a block's time is. On the real chain that is one block.
  Duration stamp_lag = kBlockTime;

 private:
  static constexpr Duration kTimeToNotice = 5 * kBlockTime;
  // The provider has each block at once, and its results can be read only after this.
  static constexpr Duration kTimeToRun = std::chrono::milliseconds(1100);

  void answer_queries() {
    for (const chain::Lack& lack : tracker_.take_lacks()) {
      if (lack.kind != chain::Lack::Kind::Order) continue;
      tracker_.read_order(lack.order, orders_.at(lack.order));
      tracker_.explain(lack.order, {});
    }
  }

  Time start_;
  chain::Tracker tracker_;
  std::map<std::int64_t, std::vector<akash::MarketEvent>> events_;  // By height.
  std::map<OrderId, Order> orders_;
};

}  // namespace bidgate::testing
