#include "bidgate/policy/contracts.h"
#include "room.h"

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

// The room that other owners' contracts keep from one order.
class KeptFromOrder {
 public:
  explicit KeptFromOrder(const Case& asked)
      : asked_(asked),
        commitments_(commitments(asked.trial, asked.settings.owners.contracts)),
        kept_(kept_beside({})) {}

  // Whether the kept room is on other nodes, or could be just as well.
  bool spared_by(const Placement& placement) const {
    if (first_touched(kept_, placement) == nullptr) return true;
    Taken taken;
    for (const Assignment& part : placement) {
      taken[part.node] +=
          replica_request(asked_.order.services[part.service], asked_.settings.overcommit) *
          part.replicas;
    }
    const std::vector<KeptRoom> moved = kept_beside(std::move(taken));
    const KeptRoom before = sum_of(kept_);
    const KeptRoom after = sum_of(moved);
    return first_touched(moved, placement) == nullptr && moved.size() <= kept_.size() &&
           after.amounts.gpus >= before.amounts.gpus && after.lacking.fits_in(before.lacking);
  }

  Trial without_the_kept_room() const {
    Trial rest = asked_.trial;
    for (const KeptRoom& room : kept_) rest.change(room.node).expect(room.amounts, room.devices);
    return rest;
  }

  // For a placement that does not spare them.
  IdleGpus gpus_in_the_way_of(const Placement& placement) const {
    IdleGpus gpus{0, std::string(commitments_[first_touched(kept_, placement)->commitment].model)};
    for (const KeptRoom& room : kept_) {
      if (commitments_[room.commitment].model == gpus.model) gpus.count += room.amounts.gpus;
    }
    return gpus;
  }

 private:
  // By node.
  std::vector<KeptRoom> kept_beside(Taken taken) const {
    std::vector<KeptRoom> kept = kept_room(commitments_, asked_.order.owner, asked_.trial,
                                           asked_.settings.reserve, std::move(taken));
    std::erase_if(kept, [&](const KeptRoom& room) {
      return commitments_[room.commitment].owner == asked_.order.owner;
    });
    std::ranges::stable_sort(kept, {}, &KeptRoom::node);
    return kept;
  }

  const Case& asked_;
  std::vector<Commitment> commitments_;
  std::vector<KeptRoom> kept_;
};

}  // namespace

// Moves an order that keeps the nodes' rules off the room that is kept for other owners.
void check_contracts(const Case& asked, Findings& findings) {
  if (!findings.refusals.empty()) return;
  const KeptFromOrder kept(asked);
  if (kept.spared_by(findings.placement)) return;
  const Trial rest = kept.without_the_kept_room();
  Findings elsewhere;
  check_room_on_nodes({asked.order, rest, asked.settings, asked.request, /*explain=*/false},
                      elsewhere);
  if (elsewhere.refusals.empty() && (affordable(asked, elsewhere.placement) != false ||
                                     affordable(asked, findings.placement) == false)) {
    findings.placement = std::move(elsewhere.placement);
  } else {
    findings.refuse(says::kKeptForContract(kept.gpus_in_the_way_of(findings.placement)));
  }
}

}  // namespace bidgate::policy
