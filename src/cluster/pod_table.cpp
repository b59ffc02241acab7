#include "bidgate/cluster/pod_table.h"

namespace bidgate::cluster {
namespace {

std::string key_of(const std::string& namespace_name, const std::string& name) {
  // Sized exactly, since appending would leave the key with up to twice the memory that it needs.
  std::string key(namespace_name.size() + 1 + name.size(), '/');
  namespace_name.copy(key.data(), namespace_name.size());
  name.copy(&key[namespace_name.size() + 1], name.size());
  return key;
}

}  // namespace

Resources PodTable::LeaseLoad::reservation() const {
  return total - Resources{.memory_bytes = ram_volume_bytes, .pods = total.pods};
}

bool PodTable::put(const Pod& pod) {
  std::string key = key_of(pod.namespace_name, pod.name);
  const std::optional<Pod> known = find(pod.namespace_name, pod.name);
  if (pod.node.empty() && !pod.lease) {
    erase(pod.namespace_name, pod.name);
    return known.has_value();
  }

  // Readiness matters only for leases, so other pods' flapping changes nothing.
  BoundPod bound{
      pod.node,      pod.request, pod.ram_volume_bytes, pod.lease, pod.lease && pod.starting,
      pod.unreadable};
  if (known) {
    if (*known == (pod.node.empty() ? pod : expand(key, bound))) return false;
    erase(pod.namespace_name, pod.name);
  }
  count(pod, 1);
  if (pod.node.empty()) {
    unbound_.emplace(std::move(key), pod);
  } else {
    bound_.emplace(std::move(key), std::move(bound));
  }
  return true;
}

void PodTable::erase(const std::string& namespace_name, const std::string& name) {
  const std::optional<Pod> known = find(namespace_name, name);
  if (!known) return;
  count(*known, -1);
  const std::string key = key_of(namespace_name, name);
  bound_.erase(key);
  unbound_.erase(key);
}

std::optional<Pod> PodTable::find(const std::string& namespace_name,
                                  const std::string& name) const {
  const std::string key = key_of(namespace_name, name);
  if (const auto pod = bound_.find(key); pod != bound_.end()) return expand(key, pod->second);
  if (const auto pod = unbound_.find(key); pod != unbound_.end()) return pod->second;
  return std::nullopt;
}

void PodTable::for_each(const std::function<void(const Pod&)>& visit) const {
  for (const auto& [key, pod] : bound_) visit(expand(key, pod));
  for (const auto& [key, pod] : unbound_) visit(pod);
}

Pod PodTable::expand(const std::string& key, const BoundPod& pod) {
  const std::size_t slash = key.find('/');
  return {key.substr(0, slash), key.substr(slash + 1), pod.node,
          pod.request,          pod.ram_volume_bytes,  pod.lease,
          pod.starting,         pod.unreadable};
}

void PodTable::count(const Pod& pod, std::int64_t sign) {
  if (pod.lease) count_in_lease(pod, sign);
  if (pod.node.empty()) return;
  NodeLoad& load = by_node_[pod.node];
  load.used += pod.request * sign;
  if (pod.lease) load.leased += pod.request * sign;
  if (pod.unreadable) load.unreadable_pods += sign;
  if (load.used == Resources{} && load.unreadable_pods == 0) by_node_.erase(pod.node);
}

void PodTable::count_in_lease(const Pod& pod, std::int64_t sign) {
  LeaseLoad& load = by_lease_[pod.namespace_name];
  count_lease(pod.namespace_name, load, -1);

  const bool bound = !pod.node.empty();
  Replicas& replicas = load.by_request[pod.request];
  (bound ? replicas.bound : replicas.unbound) += sign;
  if (replicas.bound == 0 && replicas.unbound == 0) load.by_request.erase(pod.request);
  load.total += pod.request * sign;
  load.ram_volume_bytes += pod.ram_volume_bytes * sign;
  if (pod.starting) load.starting_pods += sign;
  if (bound) demand_.count_replica(pod.request, sign);
  if (bound && pod.request.gpus > 0) load.running_on_gpus += pod.request * sign;

  count_lease(pod.namespace_name, load, 1);
  if (load.by_request.empty()) by_lease_.erase(pod.namespace_name);
}

void PodTable::count_lease(const std::string& name, const LeaseLoad& load, std::int64_t sign) {
  if (load.by_request.empty()) return;
  demand_.count_gpu_lease(load.running_on_gpus, sign);
  LeaseCount& count = by_reservation_[load.reservation()];
  count.leases += sign;
  if (sign < 0) count.starting.erase(name);
  if (sign > 0 && load.starting_pods > 0) count.starting.insert(name);
  if (count.leases == 0) by_reservation_.erase(load.reservation());
}

}  // namespace bidgate::cluster
