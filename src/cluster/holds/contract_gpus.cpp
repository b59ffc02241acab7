#include "contract_gpus.h"

#include <utility>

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
    for (const PodTable::Seat& seat : pods.load_of(lease->namespace_name).seats) {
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
    const Hold& hold = holds.at(id);
    if (hold.reservation.gpus == 0) continue;
    for (const Spot& spot : hold.spots) {
      gpus[inventory.view().nodes[spot.node].hardware] +=
          hold.requests[spot.service].gpus * spot.replicas;
    }
  }
  return gpus;
}

}  // namespace

void ContractGpuCount::update(const policy::Contracts& contracts) {
  const auto count = [&](const auto& gpus_of, const auto& book) {
    std::vector<policy::ContractGpus> all;
    for (const auto& [owner, contract] : contracts) {
      if (contract.keep_gpus.empty()) continue;
      for (const auto& [hardware, gpus] : gpus_of(inventory_, book, owner)) {
        all.push_back({owner, hardware, gpus});
      }
    }
    return all;
  };
  const bool revised = std::exchange(revision_, inventory_.revision()) != inventory_.revision();
  const bool moved = std::exchange(gpu_moves_, holds_.gpu_moves()) != holds_.gpu_moves();
  if (revised) inventory_.under_contract() = count(running, updates_);
  if (revised || moved) inventory_.held().under_contract = count(held, holds_);
}

}  // namespace bidgate::cluster
