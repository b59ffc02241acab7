#include "bidgate/advice/drain.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "bidgate/advice/node_index.h"
#include "bidgate/policy/placement.h"

namespace bidgate::advice {
namespace {

bool is_replaced(const Pod& old, const RunningLease& running) {
  bool any = false;
  for (const Pod& pod : running.pods) {
    if (pod.stopping() || pod.service != old.service) continue;
    if (pod.node.empty()) return false;
    any = true;
  }
  return any && old.stopping();
}

// What would be made again elsewhere.
std::vector<Service> evicted(const RunningLease& running, const std::string& node) {
  std::vector<Service> services;
  if (running.lease.closing) return services;
  for (std::size_t index = 0; index < running.pods.size(); ++index) {
    const Pod& pod = running.pods[index];
    if (pod.node != node || is_replaced(pod, running)) continue;
    Hardware needs = pod.needs;
    if (!running.asked_cards.at(index).empty()) {
      needs.cards = running.asked_cards[index];
    }
    if (needs.cards.empty() && pod.request.gpus > 0) {
      needs.cards = {{Card{pod.amd_gpus > 0 ? std::string(kAmd) : "nvidia"}}};
    }
    Service& service = services.emplace_back(service_like(pod.request, needs));
    if (pod.interconnect_group != 0) {
      service.interconnect_group =
          fmt::format("{}/{}", running.lease.namespace_name, pod.interconnect_group);
    }
  }
  return services;
}

// A group's replicas may not share a node. Other groups lose those nodes too, which errs safely.
void keep_groups_apart(std::span<const RunningLease> leases, const policy::ClusterView& view,
                       policy::Trial& trial) {
  const NodeIndex index(view);
  for (const RunningLease& running : leases) {
    for (const Pod& pod : running.pods) {
      const auto id = pod.interconnect_group == 0 ? std::nullopt : index.find(pod.node);
      if (id) trial.change(*id).devices.allocatable.rdma_units = 0;
    }
  }
}

std::string hardware_in_words(const Service& service) {
  std::vector<std::string> parts;
  std::set<std::string> cards;
  for (const Card& card : service.cards) cards.insert(describe(card));
  if (service.gpus > 0) {
    parts.push_back(cards.empty() ? describe(Resource::Gpu, service.gpus)
                                  : fmt::format("{} {}", service.gpus, fmt::join(cards, " or ")));
  }
  for (const Volume& volume : service.volumes) {
    if (volume.persistent()) parts.push_back("storage class " + volume.storage_class);
  }
  if (!service.architecture.empty()) parts.push_back("an " + service.architecture + " CPU");
  return fmt::format("{}", fmt::join(parts, " and "));
}

std::string why_stuck(const Order& order, const policy::Trial& trial,
                      const policy::Settings& settings) {
  if (policy::place_won(order, trial, settings)) {
    return "it fits alone, but no way was found to fit it with the leases that pay more";
  }
  for (const Service& service : order.services) {
    if (std::string why = why_nowhere(service, trial); !why.empty()) return why;
  }
  return order.services.size() == 1
             ? "no node has the very devices that it needs"
             : fmt::format("there is no room for all {} of its pods", order.services.size());
}

}  // namespace

std::string why_nowhere(const Service& service, const policy::Trial& trial) {
  const Resources request = replica_request(service, {});
  const std::vector<std::int64_t> other_cards = policy::other_cards(service, trial.view());
  bool any_eligible = false, any_suited = false, any_room = false;
  Resources most;
  trial.for_each_node([&](policy::NodeId /*id*/, const policy::NodeView& node) {
    any_eligible |= node.eligible();
    if (!node.eligible() || other_cards[node.hardware] == policy::kUnsuited) return;
    any_suited = true;
    any_room |= request.fits_in(node.free());
    most = most.at_least(node.free());
  });
  if (any_room) return {};
  if (!any_eligible) return "no node is left that takes leases";
  if (!any_suited) return "no node that takes leases has " + hardware_in_words(service);
  for (const Resource resource : kAllResources) {
    if (request[resource] <= most[resource]) continue;
    return fmt::format("a pod needs {}, and the most that a node of its kind has free is {}",
                       describe(resource, request[resource]),
                       format_amount(resource, most[resource]));
  }
  return "no one node has all that a pod needs free";
}

Drained drain(policy::NodeId node, std::span<const RunningLease> leases,
              const policy::ClusterView& view, const policy::Settings& settings) {
  const std::string& name = view.nodes[node].name;
  policy::Trial with_bids = view;
  with_bids.change(node).exclusion = Exclusion::Cordoned;
  keep_groups_apart(leases, view, with_bids);
  const policy::Trial trial = with_bids.without_holds();
  const auto fit = [&](const Order& order) {
    return order.services.empty() || policy::place_won(order, trial, settings).has_value();
  };

  Order all;
  for (const RunningLease& running : leases) {
    std::ranges::move(evicted(running, name), std::back_inserter(all.services));
  }
  const bool all_fit = fit(all);
  Drained drained;
  Order moved;
  for (const RunningLease& running : leases) {
    const auto any_here = [&](const auto& test) {
      return std::ranges::any_of(running.pods,
                                 [&](const Pod& pod) { return pod.node == name && test(pod); });
    };
    const Order own{.services = evicted(running, name)};
    if (!own.services.empty() &&
        any_here([](const Pod& pod) { return pod.passthrough_gpus > 0; })) {
      drained.leases.push_back({false, "it is confidential, and room for that cannot be judged"});
      continue;
    }
    const std::size_t before = moved.services.size();
    moved.services.insert(moved.services.end(), own.services.begin(), own.services.end());
    if (!all_fit && !own.services.empty() && !fit(moved)) {
      moved.services.resize(before);
      drained.leases.push_back({false, why_stuck(own, trial, settings)});
    } else if (any_here([](const Pod& pod) {
                 return !pod.extended.empty() && pod.interconnect_group == 0;
               })) {
      drained.leases.push_back({true, "only if that node has its huge pages or other devices"});
    } else if (any_here([](const Pod& pod) { return policy::has_persistent_class(pod.needs); })) {
      drained.leases.push_back({true, "only if its persistent volume is not local to the node"});
    } else {
      drained.leases.push_back({true, {}});
    }
  }

  if (moved.services.empty()) return drained;
  if (!policy::place_won(moved, with_bids, settings)) {
    drained.notes.emplace_back("They need room that open bids hold. Pause bidding first.");
  } else if (!policy::place_by_the_rules(moved, trial, settings)) {
    drained.notes.emplace_back("They would take room that is kept for idle GPUs or for updates.");
  }
  return drained;
}

}  // namespace bidgate::advice
