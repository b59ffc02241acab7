#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "attempt.h"
#include "bidgate/chain/request.h"
#include "bidgate/chain/tracker.h"
#include "lease_book.h"

namespace bidgate::chain {

// Watches the node's status, and gives the tracker and the lease book each block once, in order.
class BlockFeed {
 public:
  // With no `network`, it keeps to that of the tracker's position, or else to the first it sees.
  BlockFeed(Tracker& tracker, LeaseBook& leases, std::string network, Time now)
      : tracker_(tracker), leases_(leases), network_(std::move(network)), answered_(now) {}

  // With `wait`, it asks for no more blocks.
  void add_requests(std::vector<Request>& requests, bool wait, Time now);
  void take(Reply& reply, Time now);

  // Whether the node is up, in step with itself, and on our network.
  bool usable() const { return node_ && node_fault_.empty(); }
  const std::string& node_fault() const { return node_fault_; }
  // The node, if it is usable and its blocks have been read, however old they are. Else null.
  const akash::NodeStatus* node_in_step() const;
  bool at_tip(Time now) const;
  // Whether, besides, no market event has lately been of an unknown kind.
  bool current(Time now) const { return at_tip(now) && !misreading(now); }
  // Why the newest orders may be missing.
  std::string lag(Time now) const;
  // That, or what was lately lost.
  std::string problem(Time now) const;
  std::int64_t events_read() const { return events_read_; }

 private:
  struct Ahead {
    bool asked = false;
    std::optional<akash::BlockResults> block;
    std::optional<Time> time;
    bool time_is_estimate = false;
  };

  void take_status(const Reply& reply, Time now);
  void take_block(Reply& reply, Time now);
  void take_header(const Reply& reply);
  void failed_at(std::int64_t height, const Fault& fault, Time now);
  void hand_over(Time now);
  bool misreading(Time now) const;
  void estimate_time(std::int64_t height);
  Time estimated_time(std::int64_t height) const;

  Tracker& tracker_;
  LeaseBook& leases_;
  std::string network_;

  std::optional<akash::NodeStatus> node_;  // As it last was on our network.
  std::string node_fault_;
  Time answered_;
  Time next_status_;
  bool status_asked_ = false;

  std::map<std::int64_t, Ahead> ahead_;
  std::string block_fault_;
  int failures_ = 0;  // At the next block.
  bool skipping_ = false;
  Time next_try_;

  std::optional<Time> last_gap_;
  std::optional<Time> last_unreadable_;
  bool readable_since_ = true;
  std::int64_t events_read_ = 0;
};

}  // namespace bidgate::chain
