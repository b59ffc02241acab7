#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "bidgate/cluster/events.h"
#include "gpu_tally.h"
#include "unbound_pods.h"

namespace bidgate::cluster {

// What Kubernetes says of the nodes, pods and leases, kept in step with the policy's view of them.
class Inventory {
 public:
  // What only the scheduler's tests read of a node. Like nodes share one.
  struct Traits {
    NodeLabels labels;
    Extended extended;
    std::optional<std::int64_t> amd_gpus;

    auto operator<=>(const Traits&) const = default;
  };

  // Those that return a bool say whether anything changed.
  bool put_node(const Node& node);
  bool erase_node(const std::string& name);
  bool put_pod(const Pod& pod);
  // Returns the pod, if it was there.
  std::optional<Pod> erase_pod(const std::string& namespace_name, const std::string& name);
  void put_lease(const Lease& lease);
  void erase_lease(const std::string& name);
  bool mark_fresh(Kind kind, Time as_of);

  void replace_nodes(const std::vector<Node>& nodes);
  // These leave the old table in the argument.
  void swap_pods(PodTable& table);
  void swap_leases(LeaseTable& table);

  // Works out what follows from the pods: the demand, and where unbound ones will go.
  void settle(const policy::Settings& settings);
  void unsettle();
  void update_doubt(Time now, Duration max_staleness);

  // A node that does not exist gets an id too, and keeps it for as long as room is held on it.
  NodeId id_of(const std::string& name);
  std::optional<NodeId> find_node(const std::string& name) const;
  const Traits& traits_of(NodeId id) const;
  void add_held(NodeId id, const policy::HeldShare& share, bool order_has_gpus,
                const Devices& devices);
  // Room that waits for a lease's next pod. It shows as pending.
  void add_kept(const std::string& node, const Resources& amounts, const Devices& devices);
  // The node's cards, or those that it had when it lost its labels while they were leased.
  std::vector<Card> cards_of(const std::string& node) const;
  const std::vector<NodeId>& by_name();
  // Rises whenever a node's room may have changed.
  std::uint64_t changes() const { return changes_; }
  // Rises with any change but a hold's.
  std::uint64_t revision() const { return revision_; }

  // The parts of the view that others keep.
  void set_forecasts(std::vector<policy::GpuForecast> forecasts);
  policy::Sources& sources() { return view_.sources; }
  policy::Held& held() { return view_.held; }
  std::vector<policy::ContractGpus>& under_contract() { return view_.under_contract; }
  std::vector<policy::CountedNode>& provider_count() { return view_.provider_count; }

  const policy::ClusterView& view() const { return view_; }
  GpuTally& gpus() { return gpus_; }
  const PodTable& pods() const { return pods_; }
  LeaseTable& leases() { return leases_; }
  const LeaseTable& leases() const { return leases_; }
  // The leases whose pods are known while their namespace is not, yet or any more.
  const std::set<std::string>& pods_without_namespace() const { return without_namespace_; }
  std::vector<Node> nodes() const;
  bool listed(Kind kind) const { return kinds_.at(static_cast<std::size_t>(kind)).listed; }
  std::optional<Time> fresh_as_of(Kind kind) const;

 private:
  struct Sync {
    bool listed = false;
    std::optional<Time> fresh_as_of;
  };

  // What a node's own object says, where the view adds what its pods do.
  struct Own {
    Exclusion exclusion = Exclusion::Absent;
    std::int64_t gpus = 0;
    const Traits* traits = nullptr;  // A key of traits_.
  };

  Sync& sync_of(Kind kind) { return kinds_.at(static_cast<std::size_t>(kind)); }
  Node node_at(NodeId id) const;
  void remember_cards(const Node& before, const Node& after);
  void set_traits(NodeId id, const Node& node);
  std::optional<NodeId> node_awaited_by(const Constraints& constraints) const;
  void expect_tied_pods();
  void load_node(NodeId id);
  void load_node(const std::string& name);
  void check_namespace(const std::string& name);
  void check_all_namespaces();
  void release_if_unused(NodeId id);

  policy::ClusterView view_;
  NodeIds ids_;
  std::vector<NodeId> spare_ids_;
  std::vector<NodeId> by_name_;  // Empty until it is next needed.
  std::vector<Own> own_;         // By id.
  std::map<std::string, std::vector<Card>> former_cards_;
  std::map<Traits, std::int64_t> traits_;              // With how many nodes have each.
  std::set<std::pair<LabelValue, NodeId>> hostnames_;  // Those that are not their node's name.
  std::map<std::string, Resources> kept_;
  std::map<std::string, Devices> kept_devices_;
  PodTable pods_;
  UnboundPods unbound_;
  GpuTally gpus_;
  LeaseTable leases_;
  std::set<std::string> without_namespace_;
  std::array<Sync, 3> kinds_;
  std::uint64_t changes_ = 0;
  std::uint64_t revision_ = 1;
  bool settled_ = false;
  bool has_pending_ = false;
};

}  // namespace bidgate::cluster
