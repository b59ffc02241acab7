#pragma once

#include <memory>
#include <set>
#include <string>

#include "bidgate/cluster/cluster.h"
#include "holds/chain_outcomes.h"
#include "holds/contract_gpus.h"
#include "holds/count_keeper.h"
#include "holds/hold_book.h"
#include "inventory/gpu_learner.h"
#include "inventory/inventory.h"
#include "steering/steering.h"

namespace bidgate::cluster {

struct Cluster::State {
  State(std::shared_ptr<const policy::Settings> first_settings, Timing first_timing)
      : settings(std::move(first_settings)), timing(first_timing) {
    holds.count_cpu_replicas(settings->reserve.update_headroom.largest_replica);
  }

  // Each says whether anything changed.
  bool on(const NodeSeen& event, Time now);
  bool on(const NodeGone& event, Time now);
  bool on(const PodSeen& event, Time now);
  bool on(const PodGone& event, Time now);
  bool on(const LeaseSeen& event, Time now);
  bool on(const LeaseGone& event, Time now);
  bool on(const NodesListed& event, Time now);
  bool on(const LeasesListed& event, Time now);
  bool on(const PodsListed& event, Time now);
  bool on(const Fresh& event, Time now);
  bool on(const StatusFetched& event, Time now);
  bool on(const StatusFailed& event, Time now);
  bool on(const SourcesChanged& event, Time now);
  bool on(const ChainRead& event, Time now);
  bool on(const Tick& event, Time now);

  // Passes `changed` through, noting that holds may have lost their room.
  bool touched(bool changed);
  // Brings all that the view derives up to date.
  void settle(Time now);
  // With the provider's count, if a decision on this order reads it.
  const policy::ClusterView& view_for(const Order& order);
  void match_lease(const std::string& name, const std::string& node);
  // The same, for when the lease itself has not changed.
  void find_hold(const std::string& name, const std::string& node);
  void match_all_leases();
  void end_lease(const std::string& name);

  std::shared_ptr<const policy::Settings> settings;
  Timing timing;
  std::vector<Outcome> outcomes;
  Inventory inventory;
  GpuLearner learner{inventory};
  HoldBook holds{inventory, outcomes};
  Claims claims{inventory, holds, outcomes};
  ChainOutcomes chain{inventory, holds, claims, outcomes};
  CountKeeper provider_count{inventory, holds};
  Updates updates{inventory};
  ContractGpuCount contract_gpus{inventory, holds, updates};
  Steering steering{inventory, holds, claims, updates};
  std::set<std::string> leases_awaiting_pods;  // New ones, not yet known as ours or foreign.
  ProviderRecord provider;
};

}  // namespace bidgate::cluster
