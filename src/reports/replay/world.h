#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "bidgate/config/config.h"
#include "bidgate/journal/record.h"
#include "tally.h"

namespace bidgate::reports {

// A Cluster that follows the journal, but for where other decisions would have changed it. Until
// the first such edit, it gets exactly the calls that the daemon's Cluster got.
class World {
 public:
  // A lease from a bid that was never made.
  struct Assumed {
    PaidLease paid;
    Lease lease;
    std::vector<Pod> pods;
  };

  bool started() const { return cluster_.has_value(); }
  bool synced() const {
    using cluster::Kind;
    return started() && cluster_->fresh_as_of(Kind::Nodes) && cluster_->fresh_as_of(Kind::Pods);
  }
  auto saved_state() { return cluster_->saved_state(); }
  // Ends the assumed leases that are due. `ending` is told of each while it still runs.
  void advance(Time time, const std::function<void(const PaidLease&)>& ending = {});
  // Moves the Cluster's clock alone, so no lease ends.
  void skip(Duration time) { now_ += time; }
  const policy::ClusterView& view() { return cluster_->view(now_); }

  // With a Cluster that has seen nothing yet.
  void start(const config::Config& rules, Time time);
  void start_from(journal::Checkpoint& point, const config::Config& rules, Time time);
  void configure(const config::Config& rules);
  void apply(cluster::Event& event);
  void steer(const Pod& pod);
  // From now on, a list or feed counts only if `config` has one too.
  void keep_sources_of(const config::Config& config);

  // The daemon places a slow order on an earlier view, so that keeps its `recorded` nodes if it
  // can.
  policy::Decision bid(const Order& order, const std::vector<journal::Placed>& recorded = {});
  // The last bid was in place of this one, so the chain's news of that is now about its hold.
  void stand_in_for(const journal::Answered& recorded, Time time);
  // The same answer, with no hold.
  policy::Decision quote(const Order& order);
  // Where a bid's lease goes. Nowhere, if observe mode bid on an order that does not fit.
  std::vector<journal::Placed> nodes_for(const Order& order, const journal::Answered& bid);

  // The lease's bid was not made, so its namespace and pods never come.
  void drop_lease(const std::string& name) { dropped_.insert(name); }
  // Its pods go where they went if there is room and not `replanned`, and else where we steer them.
  void keep_lease(const std::string& name, bool replanned) { kept_[name] = replanned; }
  // It starts at once, on the planned nodes.
  void add_lease(const Order& order, const std::vector<journal::Placed>& placement,
                 const PaidLease& paid);
  const std::multimap<Time, Assumed>& assumed() const { return assumed_; }

 private:
  struct StandIn {
    cluster::HoldId hold = 0;  // None, if the order was declined.
    Time made;
    bool loses = false;
  };

  void give(const cluster::Event& event);
  void edit(cluster::BidNews& news) const;
  bool edit(cluster::PodSeen& seen);
  void edit(cluster::LeaseTable& leases) const;
  void edit(cluster::PodTable& pods) const;
  bool has_room(const Pod& pod);
  policy::Sources kept_sources() const;

  std::optional<cluster::Cluster> cluster_;
  Time now_;
  policy::Sources sources_;
  std::optional<config::Config> sources_of_;
  std::set<std::string> dropped_;
  std::map<std::string, bool> kept_;
  std::map<std::pair<std::string, std::string>, std::string> nodes_;  // Of the kept leases' pods.
  std::multimap<Time, Assumed> assumed_;                              // By their end.
  std::int64_t assumed_count_ = 0;
  Duration hold_ttl_{};
  StandIn last_bid_;
  std::map<std::pair<Time, cluster::HoldId>, StandIn> stand_ins_;  // By recorded hold.
};

}  // namespace bidgate::reports
