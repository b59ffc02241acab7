#include "bidgate/cluster/pod_table.h"

#include <algorithm>

namespace bidgate::cluster {
namespace {

std::string key_of(const std::string& namespace_name, const std::string& name) {
  return namespace_name + '/' + name;
}

}  // namespace

Resources PodTable::LeaseLoad::reservation() const {
  return total - Resources{.memory_bytes = ram_volume_bytes, .pods = total.pods};
}

bool PodTable::put(const Pod& pod) {
  const std::optional<Pod> known = find(pod.namespace_name, pod.name);
  if (pod.node.empty() && !pod.lease) {
    erase(pod.namespace_name, pod.name);
    return known.has_value();
  }

  Pod kept = pod;
  if (!pod.node.empty()) {
    kept.needs = {};
    kept.preferred_node.clear();
    // Readiness matters only for leases, so other pods' flapping changes nothing.
    kept.starting = pod.lease && pod.starting;
  }
  if (known) {
    if (*known == kept) return false;
    erase(pod.namespace_name, pod.name);
  }
  count(kept, 1);
  if (pod.node.empty()) {
    unbound_.emplace(key_of(pod.namespace_name, pod.name), std::move(kept));
  } else {
    bound_.add(kept);
  }
  return true;
}

void PodTable::erase(const std::string& namespace_name, const std::string& name) {
  const std::optional<Pod> known = find(namespace_name, name);
  if (!known) return;
  count(*known, -1);
  bound_.erase(namespace_name, name);
  unbound_.erase(key_of(namespace_name, name));
}

std::optional<Pod> PodTable::find(const std::string& namespace_name,
                                  const std::string& name) const {
  if (std::optional<Pod> pod = bound_.find(namespace_name, name)) return pod;
  const auto pod = unbound_.find(key_of(namespace_name, name));
  if (pod != unbound_.end()) return pod->second;
  return std::nullopt;
}

void PodTable::for_each(const std::function<void(const Pod&)>& visit) const {
  bound_.for_each(visit);
  for (const auto& [key, pod] : unbound_) visit(pod);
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
  auto entry = std::ranges::lower_bound(load.by_request, pod.request, {},
                                        &std::pair<Resources, Replicas>::first);
  if (entry == load.by_request.end() || entry->first != pod.request) {
    entry = load.by_request.emplace(entry, pod.request, Replicas{});
  }
  Replicas& replicas = entry->second;
  (bound ? replicas.bound : replicas.unbound) += sign;
  if (replicas.bound == 0 && replicas.unbound == 0) load.by_request.erase(entry);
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
