#pragma once

#include <optional>

#include "own_node.h"
#include "serving_label.h"
#include "turn_keeper.h"

namespace bidgate::daemon {

// Lets one copy of the daemon bid at a time. With no failover.lease, it is always this one's turn.
// It stops the loop whenever one of its answers changes.
class Failover {
 public:
  // Throws InputError for a standby that could not work.
  explicit Failover(Context& context);

  bool waiting() const { return turn_ && turn_->waiting(); }
  // A copy that waits has no routes yet.
  std::optional<net::Response> answer_while_waiting(const net::Request& request) const;

  bool must_leave() const { return turn_ && (turn_->should_leave() || turn_->over()); }
  void leave();
  bool has_left() const { return !turn_ || turn_->over(); }

 private:
  std::optional<TurnKeeper> turn_;
  std::optional<ServingLabel> label_;
  std::optional<OwnNode> node_;
};

}  // namespace bidgate::daemon
