#pragma once

// The orders of a made-up market, and what the chain shows of them.

#include <random>

#include "bidgate/model/chain.h"
#include "bidgate/policy/decide.h"

namespace bidgate::bench {

inline constexpr Decimal kGenerousMaximum{1'000'000};

class MadeUpMarket {
 public:
  // A quarter have GPUs, a fifth are miners' and a twentieth fit no node. There are 20,000 owners.
  Order next_order();
  bool one_in(std::size_t times) { return random_() % times == 0; }
  Duration lease_life();

  // With our bid, if there is one, and rivals' bids.
  OrderStory story_of(const OrderId& id, const Order& order, const policy::Decision& decision,
                      Time now);
  // Of an order that the provider drops before its hook.
  OrderStory unasked_story(std::uint64_t dseq, Time now);
  // A rival wins most of those that we do not.
  void end_without_us(OrderStory& story, Time last_block);

 private:
  std::int64_t any_of(std::initializer_list<std::int64_t> choices);
  Service any_service(std::size_t kind);
  Coins rival_price(const Order& order);

  std::mt19937_64 random_{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp): every run is the same.
};

}  // namespace bidgate::bench
