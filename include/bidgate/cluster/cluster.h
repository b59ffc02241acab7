#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bidgate/cluster/events.h"
#include "bidgate/cluster/hold.h"
#include "bidgate/cluster/update.h"
#include "bidgate/model/running_lease.h"
#include "bidgate/policy/decide.h"
#include "bidgate/policy/forecast.h"

namespace bidgate::cluster {

struct Timing {
  Duration max_staleness = std::chrono::seconds(60);
  Duration hold_ttl = std::chrono::minutes(10);
};

struct Bid {
  policy::Decision decision;
  HoldId hold = 0;  // 0 for a decline, or a bid with no owner.
};

// The answer to a new lease pod.
struct Steer {
  std::optional<std::string> node;  // The one that it should prefer.
  bool wait = false;                // Only the room of the pod that it replaces will do.
};

// Ready leases with one set of totals, that the provider does not list as active.
struct InactiveLeases {
  Resources totals;
  std::int64_t leases = 0;
  std::int64_t pending = 0;    // How many of them it is known to list as pending.
  std::int64_t suspected = 0;  // How many it may, going by statuses that are too close to tell.
  Time suspected_since;

  bool operator==(const InactiveLeases&) const = default;
};

// What earlier statuses tell about the next.
struct ProviderRecord {
  std::optional<Time> back;  // When the provider last came back from an outage.
  bool down = false;
  bool briefly = false;  // That outage showed no sign of a restart.
  Time down_since;
  bool stayed_down = false;  // It failed more than once, and not at the same moment.
  bool had_active = false;
  std::vector<InactiveLeases> stuck;  // Sorted by totals.

  bool operator==(const ProviderRecord&) const = default;
};

// What a Cluster has learnt that its nodes, leases and pods do not tell.
struct SavedState {
  std::vector<SavedHold> holds;  // Oldest first.
  HoldId last_hold = 0;
  ProviderRecord provider;
  std::vector<Update> updates;
  std::vector<policy::GpuHistory> gpus;
  bool chain_current = false;  // By the last ChainRead.

  bool operator==(const SavedState&) const = default;
};

// The state behind every answer: the inventory, and the holds on it. It belongs to one thread and
// reads no clock. The same calls to configure, apply, bid and steer give the same answers, whatever
// else is called between them, which is what lets a journal be replayed.
class Cluster {
 public:
  Cluster(std::shared_ptr<const policy::Settings> settings, Timing timing);
  ~Cluster();
  Cluster(Cluster&&) noexcept;
  Cluster& operator=(Cluster&&) noexcept;

  // Holds are kept.
  void configure(std::shared_ptr<const policy::Settings> settings, Timing timing);
  const std::shared_ptr<const policy::Settings>& settings() const;

  // Says whether the event changed anything.
  bool apply(const Event& event, Time now);

  // Decides, and holds the room if no rule failed and the order has an owner.
  Bid bid(const Order& order, Time now) { return hold(order, decide(order, now), now); }

  // Its two halves. Nothing may come between a placement and its hold.
  policy::Decision decide(const Order& order, Time now, const policy::Placement& plan = {});
  Bid hold(const Order& order, policy::Decision decision, Time now);

  // Nothing for an order that would keep others waiting. That can be decided on a copy of the view,
  // and the placement given to decide() as its plan.
  std::optional<policy::Decision> decide_quickly(const Order& order, Time now);
  policy::Request request_of(const std::string& owner) const;

  // Whether the order fails a rule, and would pass if no room were held. If so, a newer status
  // from the provider may change the answer.
  bool blocked_only_by_holds(const Order& order, Time now);

  // There is no node if none fits, the view is in doubt, or the mode is observe. It never takes
  // room from bids. A dry run changes nothing.
  Steer steer(const Pod& pod, bool dry_run, Time now);

  // Valid until the next call. Copy it for another thread.
  const policy::ClusterView& view(Time now);
  // The same, with the provider's own count, which decisions need.
  const policy::ClusterView& counted_view(Time now);
  Resources owner_has(const std::string& owner) const;

  // Those since the last call.
  std::vector<Outcome> take_outcomes();

  // How many holds keep room.
  std::size_t open_holds() const;
  // The reservation_totals() of each live hold, whether or not it keeps room.
  std::vector<Resources> reservations() const;
  // Nothing before the kind's first list.
  std::optional<Time> fresh_as_of(Kind kind) const;
  const PodTable& pods() const;
  const LeaseTable& leases() const;
  RunningLease running(const Lease& lease) const;
  std::vector<Node> nodes() const;

  SavedState saved_state() const;
  // For a new Cluster, before or after its first lists.
  void restore(const SavedState& memory);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bidgate::cluster
