#include "contract_rule.h"

#include <fmt/core.h>

namespace bidgate::policy {
namespace {

KeptRoom sum_of(const std::vector<KeptRoom>& rooms) {
  KeptRoom sum;
  for (const KeptRoom& room : rooms) {
    sum.amounts += room.amounts;
    sum.lacking += room.lacking;
  }
  return sum;
}

const KeptRoom* first_touched(const std::vector<KeptRoom>& kept, const Placement& placement) {
  for (const Assignment& part : placement) {
    const auto room = std::ranges::lower_bound(kept, part.node, {}, &KeptRoom::node);
    if (room != kept.end() && room->node == part.node) return &*room;
  }
  return nullptr;
}

}  // namespace

KeptFromOrder::KeptFromOrder(const Order& order, const ClusterView& view, const Settings& settings)
    : order_(order),
      view_(view),
      settings_(settings),
      commitments_(commitments(view, settings.owners.contracts)),
      kept_(kept_beside({})) {}

bool KeptFromOrder::spared_by(const Placement& placement) const {
  if (first_touched(kept_, placement) == nullptr) return true;
  Taken taken;
  for (const Assignment& part : placement) {
    taken[part.node] +=
        replica_request(order_.services[part.service], settings_.overcommit) * part.replicas;
  }
  const std::vector<KeptRoom> moved = kept_beside(std::move(taken));
  const KeptRoom before = sum_of(kept_);
  const KeptRoom after = sum_of(moved);
  return first_touched(moved, placement) == nullptr && moved.size() <= kept_.size() &&
         after.amounts.gpus >= before.amounts.gpus && after.lacking.fits_in(before.lacking);
}

ClusterView KeptFromOrder::rest_of_the_view() const {
  ClusterView rest{.nodes = view_.nodes,
                   .hardware = view_.hardware,
                   .demand = view_.demand,
                   .forecasts = view_.forecasts};
  if (const auto& held = view_.held.cpu_replicas; !held.empty()) {
    rest.held.cpu_replicas.insert(*held.rbegin());
  }
  for (const KeptRoom& room : kept_) rest.nodes[room.node].pending += room.amounts;
  return rest;
}

Reason KeptFromOrder::reason_against(const Placement& placement) const {
  const std::string_view model = commitments_[first_touched(kept_, placement)->commitment].model;
  std::int64_t gpus = 0;
  for (const KeptRoom& room : kept_) {
    if (commitments_[room.commitment].model == model) gpus += room.amounts.gpus;
  }
  return {ReasonCode::KeptForContract,
          fmt::format("the order needs room that is kept under contract for {} idle {} GPU{}", gpus,
                      model, gpus == 1 ? "" : "s")};
}

std::vector<KeptRoom> KeptFromOrder::kept_beside(Taken taken) const {
  std::vector<KeptRoom> kept =
      kept_room(commitments_, order_.owner, view_, settings_.reserve, std::move(taken));
  std::erase_if(kept, [&](const KeptRoom& room) {
    return commitments_[room.commitment].owner == order_.owner;
  });
  std::ranges::stable_sort(kept, {}, &KeptRoom::node);
  return kept;
}

}  // namespace bidgate::policy
