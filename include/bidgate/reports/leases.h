#pragma once

// Who runs what, and how to free stranded GPUs.

#include <functional>
#include <set>
#include <string>

#include "bidgate/api/leases.h"
#include "bidgate/model/running_lease.h"
#include "bidgate/policy/cluster_view.h"

namespace bidgate::reports {

struct LeaseSources {
  // Gives at least those with no pods, or with a pod on a node that passes. A pod that has no node
  // is tested as "". With no test, it gives all.
  std::function<EachRunningLease(NodeTest)> running;
  EachLeasePrice prices;
  // Whether a lease that only the chain has shown is known to lack a namespace.
  std::function<bool(const OrderId&)> lacks_namespace;
  Time now;
};

inline constexpr std::int64_t kMostLeasesInAPage = 5000;

struct LeaseQuery {
  std::string owner;  // Or a part of it.
  std::string node;
  bool drain = false;  // That node.
  std::int64_t limit = kMostLeasesInAPage;
  std::string page;
};

// Throws InputError if there is no such node.
api::Leases report_leases(const LeaseSources& sources, const LeaseQuery& query,
                          const policy::ClusterView& view, const policy::Settings& settings);

api::Unstrand report_unstrand(const LeaseSources& sources, const policy::ClusterView& view,
                              const policy::Settings& settings, bool steered);

inline bool is_up(const policy::NodeView& node) {
  return node.exclusion != Exclusion::Absent && node.exclusion != Exclusion::NotReady;
}

// A name for each lease that report_leases() would show as "no_node".
std::set<std::string> leases_without_node(const LeaseSources& sources, const NodeTest& is_up);

}  // namespace bidgate::reports
