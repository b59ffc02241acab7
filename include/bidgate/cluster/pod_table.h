#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "bidgate/cluster/bound_pods.h"
#include "bidgate/model/objects.h"
#include "bidgate/policy/cluster_view.h"

namespace bidgate::cluster {

// Pods of one lease with the same value here are replicas of each other.
using ReplicaGroup = std::uint32_t;
ReplicaGroup group_of(const Pod& pod);

// The pods that hold or want room, with their sums by node and by lease. A relist fills a new
// table on another thread, so that taking it into use costs only a pass over the nodes.
class PodTable {
 public:
  PodTable() = default;
  PodTable(PodTable&&) = default;
  PodTable& operator=(PodTable&&) = default;

  struct NodeLoad {
    Resources used;
    Resources leased;
    std::int32_t pods = 0;
    std::int32_t unreadable_pods = 0;
    std::int64_t passthrough_gpus = 0;
    std::int64_t amd_gpus = 0;
    std::vector<Resources> leaving;  // As in NodeView, sorted.
  };

  // Many leases have the same amounts, which the table keeps once.
  using SharedAmounts = std::reference_wrapper<const Resources>;
  static constexpr Resources kNoAmounts{};

  struct OfOneSize {
    SharedAmounts request;
    std::int64_t replicas = 0;
  };

  // Where a pod is that is not being deleted.
  struct Seat {
    ReplicaGroup group = 0;
    std::uint32_t revision = 0;
    const std::string* node = nullptr;  // A key of by_node(), or null until it is bound.
    std::int64_t gpus = 0;

    auto operator<=>(const Seat&) const = default;
  };

  // The amounts are as ordered.
  struct LeaseLoad {
    // Sorted by request. Most leases have one or two, for which a map takes much more memory.
    std::vector<OfOneSize> by_request;
    std::vector<Seat> seats;  // Sorted.
    std::int64_t ram_volume_bytes = 0;
    std::int64_t starting_pods = 0;

    SharedAmounts total = kNoAmounts;
    SharedAmounts running_on_gpus = kNoAmounts;  // Its bound pods that have GPUs.

    // In the form of reservation_totals().
    Resources reservation() const;
  };

  // With a hash of our own that cannot throw, libstdc++ keeps no copy of it in each entry.
  struct NameHash : std::hash<std::string> {};
  using LeaseLoads = std::unordered_map<std::string, LeaseLoad, NameHash>;

  struct LeaseCount {
    std::int64_t leases = 0;
    std::set<std::string> starting;  // Those with a pod that is starting.
  };

  // Adds or replaces a pod, and says whether anything changed.
  bool put(const Pod& pod);
  // Returns the pod, if it was there.
  std::optional<Pod> erase(const std::string& namespace_name, const std::string& name);

  // A bound pod comes back without `preferred_node`, `constraints` or, if no lease's, `needs`.
  std::optional<Pod> find(const std::string& namespace_name, const std::string& name) const;
  void for_each(const std::function<void(const Pod&)>& visit) const;
  void for_each_bound_in(const std::string& lease,
                         const std::function<void(const Pod&)>& visit) const {
    bound_.for_each_in(lease, visit);
  }
  // Those that wait for a node too.
  std::vector<Pod> of_lease(const std::string& lease) const;
  std::size_t size() const { return bound_.size() + unbound_.size() + tied_.size(); }

  const std::unordered_map<std::string, NodeLoad>& by_node() const { return by_node_; }
  // What the node's pods take.
  const Extended& extended_on(const std::string& node) const;
  // Empty for a lease with no pods.
  const LeaseLoad& load_of(const std::string& lease) const;
  const LeaseLoads& by_lease() const { return by_lease_; }
  const std::map<Resources, LeaseCount>& by_reservation() const { return by_reservation_; }
  // Pods of any kind that wait for one node, by "namespace/name".
  const std::map<std::string, Pod>& tied() const { return tied_; }
  // Likewise the other lease pods that have no node yet.
  const std::map<std::string, Pod>& unbound() const { return unbound_; }
  // Lease pods that are being deleted, by namespace and name.
  const std::set<std::pair<std::string, std::string>>& stopping() const { return stopping_; }
  std::span<const Seat> seats(const std::string& lease, ReplicaGroup group) const;
  policy::Demand demand() const;

 private:
  void remove(const Pod& pod);
  void count(const Pod& pod, std::int64_t sign);
  void count_in_lease(const Pod& pod, const std::string* node, std::int64_t sign);
  void count_seat(const Pod& pod, const std::string* node, LeaseLoad& load, std::int64_t sign);
  SharedAmounts share(const Resources& amounts);
  void unshare(const Resources& amounts);
  void count_size(const Pod& pod, LeaseLoad& load, std::int64_t sign);
  void count_lease(const std::string& name, const LeaseLoad& load, std::int64_t sign);

  BoundPods bound_;
  std::map<std::string, Pod> unbound_;
  std::map<std::string, Pod> tied_;
  std::set<std::pair<std::string, std::string>> stopping_;
  std::unordered_map<std::string, NodeLoad> by_node_;
  std::map<std::string, Extended> extended_by_node_;  // Only for those that have any.
  LeaseLoads by_lease_;
  std::map<Resources, LeaseCount> by_reservation_;
  std::map<Resources, std::int64_t> shared_;  // With how many use each.
  // The running lease replicas by size, and the leases that run on GPUs.
  std::map<Resources, std::int64_t> gpu_replicas_;
  std::map<Resources, std::int64_t> cpu_replicas_;
  std::int64_t gpu_leases_ = 0;
};

}  // namespace bidgate::cluster
