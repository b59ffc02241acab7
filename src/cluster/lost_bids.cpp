// A reservation has no id, so those with equal totals are counted. Wherever a count is unsure it
// errs towards keeping a hold: that costs a bid at worst, where ending one promises room twice.

#include "lost_bids.h"

#include "claims.h"

namespace bidgate::cluster {
namespace {

// Everything that has one set of totals.
struct Tally {
  std::vector<const Hold*> holds;
  std::int64_t pending = 0;
  std::int64_t active = 0;
  std::int64_t leases = 0;
  std::int64_t starting_leases = 0;

  // Each lease is listed once: as pending while a pod is starting, and otherwise as active. A ready
  // one that is not active may be a leftover that the provider has forgotten, which explains
  // nothing. But if none at all is active, the provider has yet to look at them.
  std::int64_t open_bids(bool any_active) const {
    const std::int64_t leases_pending =
        std::clamp<std::int64_t>(leases - active, 0, any_active ? starting_leases : leases);
    return std::max<std::int64_t>(pending - leases_pending, 0);
  }
};

// Leases that the status may not list, or whose pods may be only a part of what it lists.
std::set<std::string> leases_to_leave_out(Time requested, const Inventory& inventory,
                                          const HoldBook& book) {
  std::set<std::string> leases = inventory.leases().closing();
  leases.insert(inventory.pods_without_namespace().begin(),
                inventory.pods_without_namespace().end());
  for (const auto& [id, hold] : book.all()) {
    const auto load = inventory.pods().by_lease().find(hold.lease);
    if (load == inventory.pods().by_lease().end()) continue;
    const bool growing = hold.standing == Standing::Dropped && load->second.starting_pods > 0;
    if (hold.live() || growing || hold.reserved_since() >= requested) leases.insert(hold.lease);
  }
  return leases;
}

// How many more leases of this kind are active than are seen to be ready. Only CPU and GPUs are
// compared, since a lease's pods can request other memory or storage than its order did.
std::int64_t active_but_unseen(const ReplicaKind& kind, const ProviderStatus& status,
                               const PodTable& pods, const std::set<std::string>& left_out) {
  std::int64_t unseen = std::ranges::count(status.active, kind, kind_of);
  for (const auto& [totals, count] : pods.by_reservation()) {
    if (kind_of(totals) == kind) unseen -= count.leases - std::ssize(count.starting);
  }
  for (const std::string& lease : left_out) {
    const auto load = pods.by_lease().find(lease);
    if (load == pods.by_lease().end() || load->second.starting_pods > 0) continue;
    if (kind_of(load->second.total) == kind) ++unseen;
  }
  return std::max<std::int64_t>(unseen, 0);
}

}  // namespace

std::vector<HoldId> lost_bids(const StatusFetched& fetched, Time since, const Inventory& inventory,
                              const HoldBook& book) {
  std::map<Resources, Tally> tallies;
  for (const HoldId id : book.live()) {
    const Hold& hold = book.all().at(id);
    if (hold.made > since && hold.reserved_since() < fetched.requested) {
      tallies[hold.reservation].holds.push_back(&hold);
    }
  }
  if (tallies.empty()) return {};

  Tally unrelated;
  const auto tally_of = [&](const Resources& totals) -> Tally& {
    const auto found = tallies.find(totals);
    return found == tallies.end() ? unrelated : found->second;
  };
  for (const Resources& totals : fetched.status.pending) ++tally_of(totals).pending;
  for (const Resources& totals : fetched.deciding) --tally_of(totals).pending;
  for (const Resources& totals : fetched.status.active) ++tally_of(totals).active;

  const PodTable& pods = inventory.pods();
  const std::set<std::string> left_out = leases_to_leave_out(fetched.requested, inventory, book);
  for (const std::string& lease : left_out) {
    const auto load = pods.by_lease().find(lease);
    if (load != pods.by_lease().end()) --tally_of(load->second.reservation()).leases;
  }
  for (auto& [totals, tally] : tallies) {
    const auto count = pods.by_reservation().find(totals);
    if (count == pods.by_reservation().end()) continue;
    tally.leases += count->second.leases;
    for (const std::string& lease : count->second.starting) {
      if (!left_out.contains(lease)) ++tally.starting_leases;
    }
  }

  std::vector<HoldId> lost;
  for (auto& [totals, tally] : tallies) {
    std::int64_t listed = tally.open_bids(!fetched.status.active.empty());
    // A hold's lease may be active before the watch delivers its pods.
    if (const std::int64_t unexplained = tally.active - tally.leases; unexplained > 0) {
      listed +=
          std::min(unexplained, active_but_unseen(kind_of(totals), fetched.status, pods, left_out));
    }
    // Oldest first, but a hold that a lease has claimed is known to have won.
    std::stable_partition(tally.holds.begin(), tally.holds.end(),
                          [](const Hold* hold) { return hold->lease.empty(); });
    for (std::int64_t index = 0; index < std::ssize(tally.holds) - listed; ++index) {
      lost.push_back(tally.holds[index]->id);
    }
  }
  return lost;
}

}  // namespace bidgate::cluster
