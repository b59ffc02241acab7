#include "unbound_pods.h"

#include "bidgate/policy/placement.h"

namespace bidgate::cluster {

Order order_like(const Resources& request, const Hardware& needs) {
  Service service{.cpu_millis = request.cpu_millis,
                  .memory_bytes = request.memory_bytes,
                  .volumes = {{std::string(kEphemeralClass), request.ephemeral_storage_bytes}},
                  .gpus = request.gpus};
  for (const std::string& name : needs.storage_classes) service.volumes.push_back({name, 0});
  for (const InstalledCards& cards : needs.cards) service.cards.push_back(cards.card);
  return {.services = {std::move(service)}};
}

bool could_run(const Pod& pod, const policy::NodeView& node, const policy::ClusterView& view) {
  return node.eligible() && policy::suits(view.hardware[node.hardware],
                                          order_like(pod.request, pod.needs).services.front());
}

bool needs_cards_kept_apart(const Pod& pod, const policy::ClusterView& view) {
  return pod.passthrough_gpus > 0 &&
         std::ranges::any_of(
             view.nodes, [](const policy::NodeView& node) { return node.passthrough_gpus > 0; });
}

void expect_unbound_pods(Inventory& inventory, const policy::Settings& settings) {
  policy::ClusterView& view = inventory.view();
  // The scheduler knows nothing of holds. One that loses its room to a pod is moved afterwards.
  policy::Trial trial = policy::Trial(view).without_holds();
  std::map<std::pair<Resources, Hardware>, std::int64_t, std::greater<>> unsteered;
  const auto expect = [&](NodeId id, const Resources& request, std::int64_t pods) {
    view.nodes[id].pending = trial.change(id).pending += request * pods;
    Resources& largest = view.demand.largest_cpu_replica;
    if (request.gpus == 0) largest = std::max(largest, request);
  };
  for (const auto& [key, pod] : inventory.pods().unbound()) {
    if (needs_cards_kept_apart(pod, view)) continue;
    const std::optional<NodeId> id = inventory.find_node(pod.preferred_node);
    if (id && trial.node(*id).eligible() && pod.request.fits_in(trial.node(*id).available())) {
      expect(*id, pod.request, 1);
    } else {
      ++unsteered[{pod.request, pod.needs}];
    }
  }

  for (const auto& [shape, pods] : unsteered) {
    const auto& [request, needs] = shape;
    Service service = order_like(request, needs).services.front();
    service.count = pods;
    for (const policy::Assignment& assignment : policy::place_what_fits(service, trial, settings)) {
      expect(assignment.node, request, assignment.replicas);
    }
  }
}

}  // namespace bidgate::cluster
