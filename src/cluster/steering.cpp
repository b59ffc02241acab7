#include "steering.h"

#include "bidgate/policy/placement.h"
#include "unbound_pods.h"

namespace bidgate::cluster {
namespace {

constexpr Duration kAdmittedFor = std::chrono::seconds(10);
constexpr std::size_t kMostAdmitted = 2000;

bool serves(const Hold& hold, const Spot& spot, const Pod& pod, const policy::ClusterView& view) {
  const policy::NodeView& node = view.nodes[spot.node];
  return kind_of(hold.requests[spot.service]) == kind_of(pod.request) && node.eligible() &&
         policy::suits(view.hardware[node.hardware],
                       order_like(pod.request, pod.needs).services.front());
}

// A spot for the pod that has not been handed out, if possible one of exactly its size.
Spot* free_spot(Hold& hold, const Pod& pod, const policy::ClusterView& view) {
  for (const bool exactly : {true, false}) {
    for (Spot& spot : hold.spots) {
      if (spot.steered < spot.replicas &&
          (!exactly || hold.requests[spot.service] == pod.request) &&
          serves(hold, spot, pod, view)) {
        return &spot;
      }
    }
  }
  return nullptr;
}

}  // namespace

std::optional<NodeId> Steering::steer(const Pod& pod, bool dry_run,
                                      const policy::Settings& settings, Time now) {
  if (const std::optional<NodeId> planned = follow_hold(pod, dry_run, settings)) return planned;
  const std::optional<NodeId> best = best_node(pod, settings, now);
  if (best && !dry_run) {
    while (!admitted_.empty() &&
           (admitted_.size() >= kMostAdmitted || now - admitted_.front().at >= kAdmittedFor)) {
      admitted_.pop_front();
    }
    admitted_.push_back(
        {pod.namespace_name, inventory_.view().nodes[*best].name, pod.request, now});
  }
  return best;
}

void Steering::arrived(const Pod& pod) {
  const auto found = std::find_if(admitted_.begin(), admitted_.end(), [&](const Admitted& entry) {
    return kind_of(entry.request) == kind_of(pod.request) && entry.lease == pod.namespace_name &&
           (pod.preferred_node.empty() || entry.node == pod.preferred_node);
  });
  if (found != admitted_.end()) admitted_.erase(found);
}

std::optional<NodeId> Steering::follow_hold(const Pod& pod, bool dry_run,
                                            const policy::Settings& settings) {
  const Lease* lease = inventory_.leases().find(pod.namespace_name);
  if (lease == nullptr || lease->closing) return std::nullopt;
  const policy::ClusterView& view = inventory_.view();
  const auto hand_out = [&](Spot& spot) {
    if (!dry_run) ++spot.steered;
    return spot.node;
  };

  Census pods = census_of(inventory_, pod.namespace_name);
  ++pods[pod.request];
  const std::vector<HoldId> candidates = claims_.candidates_for(*lease, pods);
  Hold* own = book_.claimed_by(pod.namespace_name);
  if (own == nullptr && !candidates.empty()) {
    own = &book_.at(candidates.front());
    if (!dry_run) claims_.claim(*own, *lease, settings);
  }
  if (own == nullptr) return std::nullopt;

  // Minutes have passed since the bid, and most of the bids around it have been lost.
  if (!dry_run && !own->replanned) {
    own->replanned = true;
    book_.plan_again(*own, settings);
  }
  if (Spot* spot = free_spot(*own, pod, view)) return hand_out(*spot);

  // More pods than replicas: the lease may belong to a larger bid of the same owner.
  for (const HoldId id : candidates) {
    Hold& other = book_.at(id);
    if (total_request(other.order, {}).pods <= total_request(own->order, {}).pods) continue;
    if (Spot* spot = free_spot(other, pod, view)) return hand_out(*spot);
  }

  // Or pods that were admitted were never created, and their spots are handed out again.
  if (dry_run) return std::nullopt;
  for (Spot& spot : own->spots) {
    if (serves(*own, spot, pod, view)) spot.steered = 0;
  }
  Spot* const spot = free_spot(*own, pod, view);
  return spot == nullptr ? std::nullopt : std::optional(hand_out(*spot));
}

std::optional<NodeId> Steering::best_node(const Pod& pod, const policy::Settings& settings,
                                          Time now) {
  policy::ClusterView& view = inventory_.view();
  const auto show_admitted = [&](std::int64_t sign) {
    for (const Admitted& entry : admitted_) {
      const std::optional<NodeId> id = inventory_.find_node(entry.node);
      if (id && now - entry.at < kAdmittedFor) view.nodes[*id].pending += entry.request * sign;
    }
  };
  const Order order = order_like(pod.request, pod.needs);
  show_admitted(1);
  std::optional<policy::Placement> placement = policy::place_won(order, view, settings);
  if (!placement) {
    // A lease that is won comes before bids that may be lost.
    const WithoutHolds unheld(view);
    placement = policy::place_won(order, view, settings);
  }
  show_admitted(-1);
  return placement ? std::optional(placement->front().node) : std::nullopt;
}

}  // namespace bidgate::cluster
