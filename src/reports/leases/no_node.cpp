#include "no_node.h"

#include <fmt/core.h>

namespace bidgate::reports {
namespace {

// The provider makes the workloads straight after the namespace.
constexpr Duration kTimeForPods = std::chrono::minutes(1);
// It makes that when the tenant sends the manifest, and by default waits five minutes for it.
constexpr Duration kTimeForNamespace = std::chrono::minutes(10);

}  // namespace

const Pod* pod_without_node(const RunningLease& running, const NodeTest& is_up) {
  // On a node that is down, a deleted pod stays for good, even once another has taken its place.
  const auto replaced = [&](const Pod& old) {
    return old.stopping() && std::ranges::any_of(running.pods, [&](const Pod& pod) {
             return !pod.stopping() && pod.service == old.service;
           });
  };
  const auto found = std::ranges::find_if(running.pods, [&](const Pod& pod) {
    return pod.node.empty() ? !pod.stopping() : !is_up(pod.node) && !replaced(pod);
  });
  return found == running.pods.end() ? nullptr : &*found;
}

bool has_no_node(const RunningLease& running, const NodeTest& is_up, Time now) {
  if (running.lease.closing) return false;
  return running.pods.empty() ? running.lease.created < now - kTimeForPods
                              : pod_without_node(running, is_up) != nullptr;
}

bool is_overdue(const LeasePrice& lease, Time now) {
  return lease.started < now - kTimeForNamespace;
}

std::set<std::string> leases_without_node(const LeaseSources& sources, const NodeTest& is_up) {
  std::set<std::string> names;
  sources.running(std::not_fn(is_up))([&](const RunningLease& running) {
    if (has_no_node(running, is_up, sources.now)) names.insert(running.lease.namespace_name);
  });
  std::vector<OrderId> overdue;
  sources.prices([&](const LeasePrice& lease) {
    if (lease.namespace_name.empty() && is_overdue(lease, sources.now)) overdue.push_back(lease.id);
  });
  for (const OrderId& id : overdue) {
    if (!sources.lacks_namespace(id)) continue;
    names.insert(fmt::format("{}/{}/{}", id.owner, id.number.dseq, id.number.gseq));
  }
  return names;
}

}  // namespace bidgate::reports
