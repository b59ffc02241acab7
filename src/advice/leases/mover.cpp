#include "mover.h"

#include "bidgate/model/running_lease.h"
#include "bidgate/policy/placement.h"
#include "shortage.h"

namespace bidgate::advice {
namespace {

// More would not be read before they were pasted.
constexpr std::size_t kMostAvoided = 30;

// Where these may run turns on more than the view shows.
bool needs_special_devices(const Pod& pod) {
  return pod.passthrough_gpus > 0 || pod.interconnect_group != 0 || !pod.extended.empty();
}

}  // namespace

void seat(const Pod& pod, policy::NodeView& node, std::int64_t sign) {
  node.used += pod.request * sign;
  node.leased += pod.request * sign;
  node.devices.used += pod.devices() * sign;
}

std::optional<Landing> Mover::land(const Pod& pod, policy::Trial& trial) const {
  if (needs_special_devices(pod)) return std::nullopt;
  const policy::ClusterView& view = trial.view();
  const Order order{.services = {service_like(pod.request, pod.needs)}};
  const auto harms = [&](const policy::NodeView& node) {
    const Shortage shortage(node, view, rooms);
    // One that is stranded already would only become harder to free.
    return shortage.stranded(pod.request * -1) > (pod.request.gpus > 0 ? shortage.stranded() : 0);
  };

  Landing landing;
  // The rules that the webhook keeps let only a pod with GPUs strand any.
  if (!steered || pod.request.gpus > 0) {
    for (policy::NodeId id = 0; id < trial.node_count(); ++id) {
      const policy::NodeView& node = trial.node(id);
      if (node.eligible() && node.idle_gpus() > 0 && pod.request.fits_in(node.free()) &&
          policy::suits(view.hardware[node.hardware], order.services.front()) && harms(node)) {
        landing.avoided.push_back(id);
      }
      if (landing.avoided.size() <= kMostAvoided) continue;
      landing = {.unguarded = !steered};
      break;
    }
  }
  std::optional<policy::Placement> placement;
  {
    policy::Trial guarded = trial;
    for (const policy::NodeId id : landing.avoided)
      guarded.change(id).exclusion = Exclusion::Tainted;
    placement = policy::place_by_the_rules(order, guarded, settings);
  }
  if (!placement || harms(trial.node(placement->front().node))) return std::nullopt;
  landing.node = placement->front().node;
  seat(pod, trial.change(landing.node), 1);
  return landing;
}

}  // namespace bidgate::advice
