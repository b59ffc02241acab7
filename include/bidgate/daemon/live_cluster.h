#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "bidgate/cluster/cluster.h"
#include "bidgate/daemon/awaited.h"
#include "bidgate/daemon/clock.h"
#include "bidgate/net/threads.h"

namespace bidgate::daemon {

// Whether it replaces a whole table.
bool is_list(const cluster::Event& event);

// The answer to one /v1/bid.
struct Decided {
  const Order& order;
  const cluster::Bid& bid;
  const policy::ClusterView& view;  // Names the placement's nodes. It has the new hold in it.
  Time now;
  Duration took;  // Since the request arrived, with any wait for the provider's status.
};

// Is told of each call that changes the Cluster, in order, with the time that the Cluster was
// given. It runs on the state thread, so it must be quick, and it must not change the Cluster.
class Observer {
 public:
  virtual ~Observer() = default;

  // Only here does a list's event still hold the new table.
  virtual void applying(const cluster::Event& /*event*/, Time /*now*/) {}
  virtual void applied(const cluster::Event& /*event*/, bool /*changed*/, Time /*now*/) {}
  virtual void decided(const Decided& /*decided*/) {}
  virtual void steered(const Pod& /*pod*/, bool /*dry_run*/, Time /*now*/) {}
  // Context::config() is already the new one.
  virtual void configured(Time /*now*/) {}
  // After the call that brought it about.
  virtual void outcome(const cluster::Outcome& /*outcome*/, Time /*now*/) {}
};

// All that policy needs, for another thread.
struct ViewCopy {
  policy::ClusterView view;
  std::shared_ptr<const policy::Settings> settings;
  Time taken;
  // The view's provider_count from before cap_provider_count(). Empty if that is the same.
  std::vector<policy::CountedNode> uncapped_count;
};

// A slow order's decision on a copy of the view, made on another thread.
struct Rehearsal {
  Rehearsal(const Order& order, const ViewCopy& copy, const policy::Request& request);

  std::shared_ptr<const policy::Settings> settings;
  policy::Decision decision;
  bool held_out = false;
};

// Why an order has no answer yet. No observer has heard of it.
enum class Delay : std::uint8_t {
  HeldOut,    // Only holds keep it out.
  Slow,       // It needs a Rehearsal.
  Early,      // It would be declined only for lack of something that is still awaited.
  OutOfTurn,  // It would get a bid, but another copy of the daemon may be promising that room.
};

// The delays that an order can still bear.
struct MayWait {
  bool for_status = false;
  bool for_awaited = false;
};

// The only way to change the Cluster. It supplies the time, and tells the observers.
class LiveCluster {
 public:
  LiveCluster(const Clock& clock, std::shared_ptr<const policy::Settings> settings,
              cluster::Timing timing);

  // The observer must live as long as the loop runs, as a Feature does.
  void observe(Observer& observer) { observers_.push_back(&observer); }

  // Says whether anything changed. The tables that a list replaces are freed on another thread,
  // provided that the caller moves the event in and keeps no pointer to its table.
  bool apply(cluster::Event event) { return apply_at(std::move(event), clock_.now()); }

  // A rehearsal's refusals stand, and its placement is judged again.
  std::variant<cluster::Bid, Delay> bid(const Order& order, Time received, MayWait may_wait,
                                        const std::optional<Rehearsal>& rehearsal = {},
                                        bool in_turn = true);

  cluster::Steer steer(const Pod& pod, bool dry_run);
  void configure(std::shared_ptr<const policy::Settings> settings, cluster::Timing timing);
  void restore(const cluster::SavedState& memory);

  // Each feature sets its own part of the sources, and leaves the rest as it finds them.
  const policy::Sources& sources() const { return sources_; }
  void set_sources(policy::Sources sources);

  const Awaited& awaited() const { return awaited_; }
  void set_awaited(std::string_view source, bool awaited);

  // By node, the most room that the provider sees, for as long as it sees too little. Only reports
  // show it, since an order that reaches the hook has got past the provider.
  void cap_provider_count(std::map<std::string, Resources> by_node);

  const cluster::Cluster& cluster() const { return cluster_; }
  // Valid until the next call.
  const policy::ClusterView& view() { return cluster_.view(clock_.now()); }
  const policy::ClusterView& counted_view() { return cluster_.counted_view(clock_.now()); }
  // Copying costs the state thread time, so the last copy is handed out again if nothing has
  // changed since, or if it is younger than `max_age`.
  std::shared_ptr<const ViewCopy> copy(Duration max_age = {});

 private:
  bool apply_at(cluster::Event event, Time now);
  void announce_outcomes(Time now);

  Clock clock_;
  cluster::Cluster cluster_;
  policy::Sources sources_;
  Awaited awaited_{std::string(kClusterSource)};
  std::map<std::string, Resources> provider_sees_;
  std::vector<Observer*> observers_;
  std::shared_ptr<const ViewCopy> copy_;
  bool changed_since_copy_ = true;
  net::Worker disposal_;
};

}  // namespace bidgate::daemon
