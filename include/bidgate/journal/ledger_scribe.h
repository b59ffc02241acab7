#pragma once

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "bidgate/cluster/cluster.h"
#include "bidgate/journal/ledger.h"

namespace bidgate::journal {

// Adds up GPU time from samples, each of which stands until the next.
class GpuMeter {
 public:
  // A longer silence is time that was not observed. The journal has a sample every five minutes.
  static constexpr Duration kLongestGap = std::chrono::minutes(11);

  // With nothing while the GPUs are not known.
  void sample(std::optional<GpusByModel> gpus, Time now);
  // The time since the last call, if any was observed.
  std::optional<Watched> take();

 private:
  std::optional<GpusByModel> gpus_;
  Time sampled_;
  std::optional<Watched> watched_;
};

// Tells a Ledger what happens to a Cluster. It belongs to the Cluster's thread, and no call takes
// long. The first four are as in a daemon::Observer.
class LedgerScribe {
 public:
  LedgerScribe(const cluster::Cluster& cluster, Ledger& ledger)
      : cluster_(cluster), ledger_(ledger) {}

  void applying(const cluster::Event& event, Time now);
  void applied(const cluster::Event& event, bool changed, Time now);
  void decided(const cluster::Bid& bid);
  void outcome(const cluster::Outcome& outcome);

  // For every second or so.
  void tick(const policy::ClusterView& view, Time now);
  bool has_seen_cluster() const { return trusted_until_ != Time{}; }
  bool has_leases_to_tell() const { return sweep_ || !changed_.empty(); }
  // Tells a few of them, or else the time that has been watched, and then returns false.
  bool tell_more();

 private:
  void tell(const Lease& lease, std::optional<Time> ended);
  void tell_range();
  // While the view is in doubt, an event may be old news.
  Time known_time(Time now) const { return in_doubt_ ? trusted_until_ : now; }

  const cluster::Cluster& cluster_;
  Ledger& ledger_;
  std::deque<std::pair<cluster::HoldId, Decimal>> bids_;  // The latest, with their USD a month.
  std::set<std::string> changed_;                         // Leases with news of their pods.
  std::optional<Lease> sweep_;  // All the leases after this one are still to be told.
  GpuMeter meter_;
  Time trusted_until_;
  bool in_doubt_ = false;
};

}  // namespace bidgate::journal
