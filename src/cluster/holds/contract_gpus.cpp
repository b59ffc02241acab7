#include "contract_gpus.h"

namespace bidgate::cluster {
namespace {

using ByHardware = std::map<std::uint32_t, std::int64_t>;

ByHardware running(const Inventory& inventory, const Updates& updates, const std::string& owner) {
  ByHardware gpus;
  const auto add = [&](const std::string& node, std::int64_t count) {
    const std::optional<NodeId> id = count == 0 ? std::nullopt : inventory.find_node(node);
    if (id) gpus[inventory.view().nodes[*id].hardware] += count;
  };
  const PodTable& pods = inventory.pods();
  for (const Lease* lease : inventory.leases().of_owner(owner)) {
    for (const Vacancy* vacancy : updates.vacancies_of(lease->namespace_name))
      add(vacancy->node, vacancy->request.gpus);
    const auto load = pods.by_lease().find(lease->namespace_name);
    if (load == pods.by_lease().end()) continue;
    for (const PodTable::Seat& seat : load->second.seats) {
      if (seat.node != nullptr) add(*seat.node, seat.gpus);
    }
    // A pod that has been steered takes its room before it is bound.
    const std::string prefix = lease->namespace_name + '/';
    for (auto pod = pods.unbound().lower_bound(prefix);
         pod != pods.unbound().end() && pod->first.starts_with(prefix); ++pod) {
      add(pod->second.preferred_node, pod->second.request.gpus);
    }
  }
  return gpus;
}

ByHardware held(const Inventory& inventory, const HoldBook& holds, const std::string& owner) {
  ByHardware gpus;
  for (const HoldId id : holds.of_owner(owner)) {
    const Hold& hold = holds.all().at(id);
    for (const Spot& spot : hold.spots) {
      gpus[inventory.view().nodes[spot.node].hardware] +=
          hold.requests[spot.service].gpus * spot.replicas;
    }
  }
  return gpus;
}

}  // namespace

void count_contract_gpus(Inventory& inventory, const HoldBook& holds, const Updates& updates,
                         const policy::Contracts& contracts) {
  policy::ClusterView& view = inventory.view();
  view.under_contract.clear();
  view.held.under_contract.clear();
  for (const auto& [owner, contract] : contracts) {
    if (contract.keep_gpus.empty()) continue;
    for (const auto& [hardware, gpus] : running(inventory, updates, owner)) {
      view.under_contract.push_back({owner, hardware, gpus});
    }
    for (const auto& [hardware, gpus] : held(inventory, holds, owner)) {
      view.held.under_contract.push_back({owner, hardware, gpus});
    }
  }
}

}  // namespace bidgate::cluster
