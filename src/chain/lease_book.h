#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "bidgate/akash/chain_rpc.h"
#include "bidgate/model/own_leases.h"
#include "hashed_leases.h"

namespace bidgate::chain {

// The provider's own leases, and what is still to be asked about them.
//
//   its event, or a census ──► running ── its event ──► closed ── a look-up ──► forgotten
//                                 └── missing from a census ── a look-up ─────────┘
//
// A census lists all running leases. Events alone open and close a lease, so that goes on while
// queries fail. Past kMaxLeases, a running lease is still told and counted, but only a hash of it
// is kept: its close then needs the look-up, and its start is not timed.
class LeaseBook {
 public:
  static constexpr std::size_t kMaxLeases = 5'000;
  // A height, and the lease that began or closed there.
  using Untimed = std::pair<std::int64_t, OrderId>;

  explicit LeaseBook(std::string provider) : provider_(std::move(provider)) {}

  // With no time if the node gave none.
  void read_block(const akash::BlockResults& block, std::optional<Time> time, Time now);
  void note_gap(Time now) { census_due_ = std::min(census_due_, now); }

  bool census_is_due(Time now) const { return now >= census_due_; }
  void begin_census(Time now);
  // Of those, and of the leases that it knows, each that the census did not show is in doubt.
  void end_census(std::vector<OrderId> unsettled);

  // From a census or a look-up.
  void read_lease(const OwnLease& lease);
  // The chain has no such lease, so no census puts it in doubt again.
  void forget(const OrderId& id);
  // Ends the wait for that height's time. `block` is it, another that helps to estimate it, or
  // none.
  void read_time(const Untimed& asked, std::optional<BlockTime> block);

  const std::string& provider() const { return provider_; }
  // Each needs a look-up.
  const std::set<OrderId>& in_doubt() const { return in_doubt_; }
  const std::set<Untimed>& untimed() const { return untimed_; }
  // An answer from before this block could undo what has been told.
  std::int64_t last_change() const { return last_change_; }
  // Nothing before the end of the first census.
  std::optional<std::int64_t> running() const;

  // Without its network.
  OwnLeaseNews take_news();

 private:
  struct Known {
    Coins price;
    std::optional<Decimal> paid;
    std::int64_t created_height = 0;
    std::int64_t closed_height = 0;
    std::int64_t census = 0;  // The last during which it was seen.
  };
  using Leases = std::map<OrderId, Known>;

  void read_event(const akash::MarketEvent& event, std::int64_t height, std::optional<Time> time);
  bool tell(const OwnLease& lease);
  void doubt(OrderId id);
  void forget_if_done(const OrderId& id);
  static OwnLease lease_of(const Leases::value_type& known);

  std::string provider_;
  Leases leases_;
  std::int64_t running_ = 0;  // Of those.
  HashedLeases unkept_;       // The other running leases.
  HashedLeases asked_in_vain_;
  std::set<OrderId> in_doubt_;
  std::set<Untimed> untimed_;
  std::int64_t last_change_ = 0;

  std::int64_t census_ = 0;
  bool counted_ = false;
  Time census_due_;

  std::map<OrderId, OwnLease> news_;
  std::map<std::int64_t, Time> new_times_;
  std::optional<BlockTime> new_tip_;
};

}  // namespace bidgate::chain
