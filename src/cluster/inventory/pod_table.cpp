#include "bidgate/cluster/pod_table.h"

#include <algorithm>
#include <tuple>

#include "tally.h"

namespace bidgate::cluster {
namespace {

// Every placement weighs each shape on each node, and rarer ones barely change its choice.
constexpr std::size_t kMostShapes = 16;

std::string key_of(const std::string& namespace_name, const std::string& name) {
  return namespace_name + '/' + name;
}

// A cluster has tens of thousands of these lists, most of them short, so they do not double.
template <typename Item>
auto insert_tightly(std::vector<Item>& items, typename std::vector<Item>::iterator at, Item item) {
  const auto index = at - items.begin();
  if (items.size() == items.capacity()) items.reserve(items.size() + items.size() / 8 + 1);
  return items.insert(items.begin() + index, item);
}

}  // namespace

ReplicaGroup group_of(const Pod& pod) {
  // With no name to go by, the size will do.
  const Resources size = pod.as_ordered();
  return pod.service != 0 ? pod.service
                          : static_cast<ReplicaGroup>(size.cpu_millis * 256 + size.gpus);
}

Resources PodTable::LeaseLoad::reservation() const {
  return total.get() - Resources{.memory_bytes = ram_volume_bytes, .pods = total.get().pods};
}

bool PodTable::put(const Pod& pod) {
  const std::optional<Pod> known = find(pod.namespace_name, pod.name);
  if (pod.node.empty() && !pod.lease && !pod.tied()) {
    if (known) remove(*known);
    return known.has_value();
  }

  Pod kept = pod;
  if (!pod.node.empty()) {
    if (!pod.lease) kept.needs = {};
    kept.preferred_node.clear();
    kept.constraints.reset();
    // Readiness matters only for leases, so other pods' flapping changes nothing.
    kept.starting = pod.lease && pod.starting;
  }
  if (known) {
    if (*known == kept) return false;
    remove(*known);
  }
  count(kept, 1);
  if (pod.node.empty()) {
    (pod.tied() ? tied_ : unbound_).emplace(key_of(pod.namespace_name, pod.name), std::move(kept));
  } else {
    bound_.add(kept);
  }
  return true;
}

std::optional<Pod> PodTable::erase(const std::string& namespace_name, const std::string& name) {
  std::optional<Pod> known = find(namespace_name, name);
  if (known) remove(*known);
  return known;
}

void PodTable::remove(const Pod& pod) {
  count(pod, -1);
  if (pod.node.empty()) {
    (pod.tied() ? tied_ : unbound_).erase(key_of(pod.namespace_name, pod.name));
  } else {
    bound_.erase(pod.namespace_name, pod.name);
  }
}

std::optional<Pod> PodTable::find(const std::string& namespace_name,
                                  const std::string& name) const {
  if (std::optional<Pod> pod = bound_.find(namespace_name, name)) return pod;
  const std::string key = key_of(namespace_name, name);
  for (const auto* pods : {&unbound_, &tied_}) {
    if (const auto pod = pods->find(key); pod != pods->end()) return pod->second;
  }
  return std::nullopt;
}

void PodTable::for_each(const std::function<void(const Pod&)>& visit) const {
  bound_.for_each(visit);
  for (const auto& [key, pod] : unbound_) visit(pod);
  for (const auto& [key, pod] : tied_) visit(pod);
}

std::vector<Pod> PodTable::of_lease(const std::string& lease) const {
  std::vector<Pod> found;
  const auto keep = [&](const Pod& pod) {
    if (pod.lease) found.push_back(pod);
  };
  bound_.for_each_in(lease, keep);
  const std::string prefix = key_of(lease, "");
  for (const auto* pods : {&unbound_, &tied_}) {
    for (auto pod = pods->lower_bound(prefix); pod != pods->end() && pod->first.starts_with(prefix);
         ++pod) {
      keep(pod->second);
    }
  }
  return found;
}

const Extended& PodTable::extended_on(const std::string& node) const {
  static const Extended kNone;
  const auto found = extended_by_node_.find(node);
  return found == extended_by_node_.end() ? kNone : found->second;
}

const PodTable::LeaseLoad& PodTable::load_of(const std::string& lease) const {
  static const LeaseLoad kNone;
  const auto load = by_lease_.find(lease);
  return load == by_lease_.end() ? kNone : load->second;
}

std::span<const PodTable::Seat> PodTable::seats(const std::string& lease,
                                                ReplicaGroup group) const {
  return std::ranges::equal_range(load_of(lease).seats, group, {}, &Seat::group);
}

policy::Demand PodTable::demand() const {
  policy::Demand demand{.gpu_leases = gpu_leases_};
  std::vector<policy::GpuShape> shapes;
  shapes.reserve(gpu_replicas_.size());
  for (const auto& [request, replicas] : gpu_replicas_) shapes.push_back({request, replicas});
  const auto weight = [](const auto& shape) { return std::tie(shape.replicas, shape.request); };
  demand.shapes.resize(std::min(shapes.size(), kMostShapes));
  std::ranges::partial_sort_copy(shapes, demand.shapes, std::greater(), weight, weight);
  if (!cpu_replicas_.empty()) demand.largest_cpu_replica = cpu_replicas_.rbegin()->first;
  return demand;
}

void PodTable::count(const Pod& pod, std::int64_t sign) {
  if (pod.node.empty()) {
    if (pod.lease) count_in_lease(pod, nullptr, sign);
    return;
  }
  auto& [node, load] = *by_node_.try_emplace(pod.node).first;
  if (pod.lease) count_in_lease(pod, &node, sign);
  load.used += pod.request * sign;
  if (pod.lease) load.leased += pod.request * sign;
  if (pod.unreadable) load.unreadable_pods += static_cast<std::int32_t>(sign);
  if (pod.lease && pod.stopping() && pod.request.gpus > 0) {
    const auto at = std::ranges::lower_bound(load.leaving, pod.request);
    sign > 0 ? load.leaving.insert(at, pod.request) : load.leaving.erase(at);
  }
  load.passthrough_gpus += pod.passthrough_gpus * sign;
  load.amd_gpus += pod.amd_gpus * sign;
  for (const auto& [name, amount] : pod.extended)
    tally(extended_by_node_[node], name, amount * sign);
  load.pods += static_cast<std::int32_t>(sign);
  if (load.pods > 0) return;
  extended_by_node_.erase(pod.node);
  by_node_.erase(pod.node);
}

void PodTable::count_seat(const Pod& pod, const std::string* node, LeaseLoad& load,
                          std::int64_t sign) {
  const Seat seat{group_of(pod), pod.revision, node, pod.request.gpus};
  if (pod.stopping() && sign > 0) {
    stopping_.emplace(pod.namespace_name, pod.name);
  } else if (pod.stopping()) {
    stopping_.erase({pod.namespace_name, pod.name});
  } else if (sign > 0) {
    insert_tightly(load.seats, std::ranges::upper_bound(load.seats, seat), seat);
  } else {
    load.seats.erase(std::ranges::lower_bound(load.seats, seat));
  }
}

PodTable::SharedAmounts PodTable::share(const Resources& amounts) {
  if (amounts == kNoAmounts) return kNoAmounts;
  auto& [kept, users] = *shared_.try_emplace(amounts).first;
  ++users;
  return kept;
}

void PodTable::unshare(const Resources& amounts) {
  const auto entry = shared_.find(amounts);
  if (entry != shared_.end() && --entry->second == 0) shared_.erase(entry);
}

void PodTable::count_size(const Pod& pod, LeaseLoad& load, std::int64_t sign) {
  const Resources request = pod.as_ordered();
  auto entry = std::ranges::lower_bound(load.by_request, request, std::less<Resources>(),
                                        &OfOneSize::request);
  if (entry == load.by_request.end() || entry->request.get() != request) {
    entry = insert_tightly(load.by_request, entry, {share(request)});
  }
  entry->replicas += sign;
  if (entry->replicas > 0) return;
  load.by_request.erase(entry);
  unshare(request);
}

void PodTable::count_in_lease(const Pod& pod, const std::string* node, std::int64_t sign) {
  LeaseLoad& load = by_lease_[pod.namespace_name];
  count_lease(pod.namespace_name, load, -1);

  count_seat(pod, node, load, sign);
  count_size(pod, load, sign);
  const bool bound = node != nullptr;
  unshare(std::exchange(load.total, share(load.total.get() + pod.as_ordered() * sign)));
  load.ram_volume_bytes += pod.ram_volume_bytes * sign;
  if (pod.starting) load.starting_pods += sign;
  const Resources& request = pod.request;
  if (bound && request.gpus == 0) tally(cpu_replicas_, request, sign);
  if (bound && request.gpus > 0) {
    tally(gpu_replicas_, {request.cpu_millis, request.memory_bytes, 0, request.gpus, 1}, sign);
    unshare(
        std::exchange(load.running_on_gpus, share(load.running_on_gpus.get() + request * sign)));
  }

  count_lease(pod.namespace_name, load, 1);
  if (load.by_request.empty()) by_lease_.erase(pod.namespace_name);
}

void PodTable::count_lease(const std::string& name, const LeaseLoad& load, std::int64_t sign) {
  if (load.by_request.empty()) return;
  if (load.running_on_gpus.get().gpus > 0) gpu_leases_ += sign;
  LeaseCount& count = by_reservation_[load.reservation()];
  count.leases += sign;
  if (sign < 0) count.starting.erase(name);
  if (sign > 0 && load.starting_pods > 0) count.starting.insert(name);
  if (count.leases == 0) by_reservation_.erase(load.reservation());
}

}  // namespace bidgate::cluster
