#include "unbound_pods.h"

#include <map>
#include <tuple>
#include <utility>

#include "bidgate/policy/placement.h"
#include "pod_needs.h"

namespace bidgate::cluster {
namespace {

// Pods times nodes. Any event can move every placement, and a bid may be waiting for them.
constexpr std::int64_t kMostPlacementWork = 10'000;

bool waits(const Pod& pod) {
  return pod.lease && pod.node.empty() && !pod.tied();
}

std::string full_name(const Pod& pod) {
  return pod.namespace_name + '/' + pod.name;
}

void expect_on(NodeId id, const Resources& request, const Devices& devices, std::int64_t pods,
               policy::ClusterView& view) {
  view.nodes[id].expect(request * pods, devices * pods);
  Resources& largest = view.demand.largest_cpu_replica;
  if (request.gpus == 0) largest = std::max(largest, request);
}

// Ids that no node has are not counted, since how many there are depends on the past.
bool few_enough_to_place(std::int64_t pods, const policy::ClusterView& view) {
  std::int64_t work = 0;
  return std::ranges::none_of(view.nodes, [&](const policy::NodeView& node) {
    return node.eligible() && (work += pods) > kMostPlacementWork;
  });
}

}  // namespace

void UnboundPods::add(const Pod& pod) {
  if (!waits(pod)) return;
  const std::string name = full_name(pod);
  Waiting& added = **pods_.insert(place_of(pod.request, name), std::make_unique<Waiting>());
  added.request = pod.request;
  added.devices = pod.devices();
  added.hash = Spread::hash_of(name);
  added.passthrough = pod.passthrough_gpus > 0;
  added.preferred_node = pod.preferred_node;
  added.name = name;
  added.needs = pod.needs;
}

void UnboundPods::remove(const Pod& pod) {
  if (!waits(pod)) return;
  const auto known = place_of(pod.request, full_name(pod));
  spread_.forget(**known);
  pods_.erase(known);
}

void UnboundPods::name_node(NodeId id, const std::string& name) {
  spread_.name_node(id, name);
  ++namings_;
}

void UnboundPods::expect(policy::ClusterView& view, const NodeIds& ids,
                         const policy::Settings& settings) {
  const std::vector<Waiting*> unsteered = follow_steering(view, ids);
  if (unsteered.empty()) return;
  if (few_enough_to_place(std::ssize(unsteered), view)) {
    place_as_leases(unsteered, view, settings);
  } else {
    spread(unsteered, view);
  }
}

UnboundPods::Queue::iterator UnboundPods::place_of(const Resources& request,
                                                   const std::string& name) {
  return std::ranges::partition_point(pods_, [&](const auto& pod) {
    return std::tie(pod->request.gpus, pod->request, pod->name) >
           std::tie(request.gpus, request, name);
  });
}

std::vector<UnboundPods::Waiting*> UnboundPods::follow_steering(policy::ClusterView& view,
                                                                const NodeIds& ids) {
  std::optional<bool> cards_apart;
  const auto dealt_with = [&](Waiting& pod) {
    if (pod.passthrough && !cards_apart) cards_apart = keeps_cards_apart(view);
    if (pod.passthrough && *cards_apart) return true;
    if (std::exchange(pod.looked_up_at, namings_) != namings_) {
      const auto found = ids.find(pod.preferred_node);
      pod.preferred_id = found == ids.end() ? std::nullopt : std::optional(found->second);
    }
    const std::optional<NodeId> id = pod.preferred_id;
    if (!id || !pod.request.fits_in(room_for_pods(view.nodes[*id]))) return false;
    expect_on(*id, pod.request, pod.devices, 1, view);
    return true;
  };
  std::vector<Waiting*> unsteered;
  unsteered.reserve(pods_.size());
  for (const auto& pod : pods_) {
    dealt_with(*pod) ? spread_.forget(*pod) : unsteered.push_back(pod.get());
  }
  return unsteered;
}

void UnboundPods::place_as_leases(const std::vector<Waiting*>& pods, policy::ClusterView& view,
                                  const policy::Settings& settings) {
  std::map<std::tuple<Resources, Hardware, Devices>, std::int64_t, std::greater<>> by_shape;
  for (const Waiting* pod : pods) ++by_shape[{pod->request, pod->needs, pod->devices}];
  policy::Trial unheld = policy::Trial(view).without_holds();
  for (const auto& [shape, count] : by_shape) {
    const auto& [request, needs, devices] = shape;
    Service service = service_like(request, needs);
    service.count = count;
    for (const policy::Assignment& part : policy::place_what_fits(service, unheld, settings)) {
      unheld.change(part.node).expect(request * part.replicas, devices * part.replicas);
      expect_on(part.node, request, devices, part.replicas, view);
    }
  }
}

void UnboundPods::spread(const std::vector<Waiting*>& pods, policy::ClusterView& view) {
  spread_.survey(view);
  for (Waiting* pod : pods) {
    if (pod->other_cards.size() < view.hardware.size()) {
      pod->other_cards = policy::other_cards(service_like(pod->request, pod->needs), view);
    }
    if (const std::optional<NodeId> id = spread_.place(*pod, view)) {
      expect_on(*id, pod->request, pod->devices, 1, view);
    }
  }
  spread_.end_pass();
}

}  // namespace bidgate::cluster
