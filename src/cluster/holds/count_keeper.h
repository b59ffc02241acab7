#pragma once

#include <optional>

#include "bidgate/policy/provider_count.h"
#include "hold_book.h"

namespace bidgate::cluster {

// Keeps the view's provider_count. Any change but a new bid means booking every bid again. With few
// bids that is done when the count is next read. With many it is done by the clock, so that it
// takes a small part of the time, and who reads the count never changes an answer.
class CountKeeper {
 public:
  CountKeeper(Inventory& inventory, const HoldBook& book) : inventory_(inventory), book_(book) {}

  void before_reading(const Overcommit& overcommit);
  // Says whether it counted again.
  bool tick(const Overcommit& overcommit, Time now);
  // For the newest hold.
  void add(HoldId id, const Overcommit& overcommit);

 private:
  std::uint64_t changes() const { return inventory_.changes() + book_.rebookings(); }
  void recount(const Overcommit& overcommit);
  void book(const Hold& hold, policy::FirstFit& first_fit);

  Inventory& inventory_;
  const HoldBook& book_;
  std::optional<std::uint64_t> counted_at_;  // The changes() that the count has seen.
  std::int64_t added_ = 0;                   // Since it last started again.
  std::optional<Time> next_recount_;         // Only while there are many bids.
};

}  // namespace bidgate::cluster
