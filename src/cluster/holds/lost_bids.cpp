// A reservation has no id, so those with equal totals are counted. Where a count is unsure it errs
// towards keeping a hold: that costs a bid at worst, where ending one can promise room twice.

#include "lost_bids.h"

#include <cstdlib>

#include "bidgate/model/hook_time.h"
#include "claims.h"

namespace bidgate::cluster {
namespace {

// Each replica's amounts were rounded, so the totals agree only to this many parts.
constexpr std::int64_t kRoundingParts = 50;
// Three blocks. A bid that the chain has not shown by then is taken to have failed.
constexpr Duration kOnItsWayToTheChain = std::chrono::seconds(18);

// A provider that restarts lists its running leases at the manifest's own amounts, and not divided
// by its overcommit as their pods and all newer reservations are.
bool is_undivided(const Resources& listed, const Resources& requested,
                  const Overcommit& overcommit) {
  const auto agrees = [&](Resource resource, std::int64_t factor) {
    const std::int64_t slack = factor == 1 ? 0 : requested[resource] / kRoundingParts + 1;
    return std::abs(listed[resource] / factor - requested[resource]) <= slack;
  };
  return listed != requested && agrees(Resource::Gpu, 1) && agrees(Resource::Cpu, overcommit.cpu) &&
         agrees(Resource::Memory, overcommit.memory) &&
         agrees(Resource::EphemeralStorage, overcommit.storage);
}

// Visits the totals whose CPU is within rounding of `cpu_millis`.
template <typename Value, typename Visit>
void for_each_near(const std::map<Resources, Value>& by_totals, Int128 cpu_millis,
                   const Overcommit& overcommit, const Visit& visit) {
  const Int128 slack = overcommit.cpu == 1 ? 0 : 2 * (cpu_millis / kRoundingParts + overcommit.cpu);
  const auto least = static_cast<std::int64_t>(std::min<Int128>(cpu_millis - slack, INT64_MAX));
  for (auto entry = by_totals.lower_bound({.cpu_millis = least});
       entry != by_totals.end() && entry->first.cpu_millis <= cpu_millis + slack; ++entry) {
    visit(entry->first, entry->second);
  }
}

// The status's entries and the leases that have one set of totals.
struct Tally {
  std::int64_t pending = 0;
  std::int64_t active = 0;
  std::int64_t leases = 0;
  std::int64_t starting_leases = 0;

  // Each lease is listed once: as pending while a pod is starting, and otherwise as active. A ready
  // one that is not active may be a leftover that the provider has forgotten, which explains
  // nothing, unless it is known to be `stuck` in pending. And a provider that has just restarted
  // has yet to look at any.
  std::int64_t open_bids(bool just_restarted, std::int64_t stuck) const {
    const std::int64_t leases_pending = std::clamp<std::int64_t>(
        leases - active, 0, just_restarted ? leases : starting_leases + stuck);
    return std::max<std::int64_t>(pending - leases_pending, 0);
  }
};

InactiveLeases find_in(const std::vector<InactiveLeases>& stuck, const Resources& totals) {
  const auto found = std::ranges::lower_bound(stuck, totals, {}, &InactiveLeases::totals);
  return found != stuck.end() && found->totals == totals ? *found : InactiveLeases{};
}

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
    const bool closed = hold.on_chain == OnChain::Ended;
    if (hold.live() || growing || closed || hold.reserved_since() >= requested)
      leases.insert(hold.lease);
  }
  return leases;
}

// A status beside the leases' pods.
class Ledger {
 public:
  Ledger(const StatusFetched& fetched, const Inventory& inventory, const HoldBook& book,
         const Overcommit& overcommit)
      : status_(fetched.status),
        requested_(fetched.requested),
        pods_(inventory.pods()),
        overcommit_(overcommit),
        left_out_(leases_to_leave_out(fetched.requested, inventory, book)) {
    for (const Resources& totals : status_.pending) ++tallies_[totals].pending;
    for (const Resources& totals : fetched.deciding) --tallies_[totals].pending;
    for (const Resources& totals : status_.active) ++tallies_[totals].active;
    std::size_t leases = pods_.by_lease().size();
    for (const std::string& lease : left_out_) {
      const auto load = pods_.by_lease().find(lease);
      if (load == pods_.by_lease().end()) continue;
      --tallies_[load->second.reservation()].leases;
      --leases;
    }
    just_restarted_ = status_.active.empty() && status_.pending.size() >= leases;
  }

  // A Ready lease is shown to be pending by a lasting entry that no hold explains. That stays known
  // until a lease with its totals turns active or ends.
  std::vector<InactiveLeases> stuck_leases(const std::vector<InactiveLeases>& known,
                                           const std::map<Resources, std::int64_t>& holds) const {
    std::vector<InactiveLeases> stuck;
    for (const auto& [totals, listed] : tallies_) {
      if (listed.pending <= 0) continue;
      const Tally tally = whole_tally_of(totals);
      const std::int64_t leases = tally.leases - tally.starting_leases - tally.active;
      const std::int64_t entries = tally.pending - tally.starting_leases;
      const InactiveLeases before = find_in(known, totals);
      const std::int64_t unexplained =
          std::min(entries - (holds.contains(totals) ? holds.at(totals) : 0), leases);
      InactiveLeases now{totals, leases,
                         before.pending - std::max<std::int64_t>(before.leases - leases, 0)};
      if (before.suspected > 0 && requested_ - before.suspected_since >= kOnItsWayToTheHook) {
        now.pending = std::max(now.pending, std::min(before.suspected, unexplained));
      }
      now.pending = std::max<std::int64_t>(std::min({now.pending, leases, entries}), 0);
      if (unexplained > now.pending) {
        now.suspected = unexplained;
        now.suspected_since = before.suspected == unexplained ? before.suspected_since : requested_;
      }
      if (now.pending > 0 || now.suspected > 0) stuck.push_back(now);
    }
    return stuck;
  }

  // How many holds with these totals the status accounts for. A restart is only a guess, which is
  // not worth making if the chain is about to tell.
  std::int64_t holds_listed(const Resources& totals, std::int64_t stuck,
                            bool chain_will_tell) const {
    const Tally tally = whole_tally_of(totals);
    // A hold's lease may be active before the watch delivers its pods.
    const std::int64_t unexplained = tally.active - tally.leases;
    return tally.open_bids(just_restarted_ && !chain_will_tell, stuck) +
           (unexplained > 0 ? std::min(unexplained, active_but_unseen(kind_of(totals))) : 0);
  }

 private:
  Tally whole_tally_of(const Resources& totals) const {
    Tally tally = tally_of(totals);
    if (overcommit_ != Overcommit{}) {
      take_off_leases_listed_undivided(totals, tally);
      add_leases_listed_as(totals, tally);
    }
    return tally;
  }

  Tally tally_of(const Resources& totals) const {
    const auto listed = tallies_.find(totals);
    Tally tally = listed == tallies_.end() ? Tally{} : listed->second;
    const auto count = pods_.by_reservation().find(totals);
    if (count == pods_.by_reservation().end()) return tally;
    tally.leases += count->second.leases;
    for (const std::string& lease : count->second.starting) {
      if (!left_out_.contains(lease)) ++tally.starting_leases;
    }
    return tally;
  }

  void take_off_leases_listed_undivided(const Resources& requested, Tally& tally) const {
    if (tally.leases == 0) return;
    const auto take_off = [&](const Resources& listed, const Tally& entries) {
      if (!is_undivided(listed, requested, overcommit_)) return;
      const std::int64_t pending = std::max<std::int64_t>(entries.pending, 0);
      const std::int64_t spare = pending + entries.active - tally_of(listed).leases;
      const std::int64_t moved = std::min(spare, tally.leases - tally.active);
      if (moved <= 0) return;
      tally.leases -= moved;
      tally.starting_leases -= std::min({tally.starting_leases, pending, moved});
    };
    for_each_near(tallies_, Int128{requested.cpu_millis} * overcommit_.cpu, overcommit_, take_off);
  }

  void add_leases_listed_as(const Resources& listed, Tally& tally) const {
    const auto add = [&](const Resources& requested, const PodTable::LeaseCount& /*count*/) {
      if (!is_undivided(listed, requested, overcommit_)) return;
      const Tally own = tally_of(requested);
      const std::int64_t unlisted =
          own.leases - own.active - std::max<std::int64_t>(own.pending, 0);
      if (unlisted <= 0) return;
      tally.leases += unlisted;
      tally.starting_leases +=
          std::clamp<std::int64_t>(own.starting_leases - own.pending, 0, unlisted);
    };
    for_each_near(pods_.by_reservation(), listed.cpu_millis / overcommit_.cpu, overcommit_, add);
  }

  // How many more leases of this kind are active than are seen to be ready. Only CPU and GPUs are
  // compared, since a lease's pods can request other memory or storage than its order did.
  std::int64_t active_but_unseen(const ReplicaKind& kind) const {
    std::int64_t unseen = std::ranges::count(status_.active, kind, kind_of);
    for (const auto& [totals, count] : pods_.by_reservation()) {
      if (kind_of(totals) == kind) unseen -= count.leases - std::ssize(count.starting);
    }
    for (const std::string& lease : left_out_) {
      const auto load = pods_.by_lease().find(lease);
      if (load == pods_.by_lease().end() || load->second.starting_pods > 0) continue;
      if (kind_of(load->second.total) == kind) ++unseen;
    }
    return std::max<std::int64_t>(unseen, 0);
  }

  const ProviderStatus& status_;
  Time requested_;
  const PodTable& pods_;
  const Overcommit& overcommit_;
  const std::set<std::string> left_out_;
  // Of the leases, it has only those left out, as negative numbers.
  std::map<Resources, Tally> tallies_;
  bool just_restarted_ = false;
};

// The chain is about to show whether its bid was placed.
bool awaits_chain(const Hold& hold, const HoldBook& book, Time requested) {
  return book.chain_current() && !hold.stands_on_chain() &&
         requested - hold.made < kOnItsWayToTheChain;
}

// Which of some holds with equal totals, oldest first, to take for the surplus.
LostBids choose_lost(std::vector<const Hold*>& holds, std::int64_t listed, const HoldBook& book,
                     Time requested) {
  std::ranges::stable_partition(holds, [](const Hold* hold) {
    return hold->lease.empty() && hold->on_chain != OnChain::Won;
  });
  const std::int64_t surplus = std::ssize(holds) - listed;
  LostBids lost;
  for (const Hold* hold : holds) {
    const bool spared =
        book.vouched_for(*hold) || (listed > 0 && awaits_chain(*hold, book, requested));
    if (!spared && std::ssize(lost.holds) < surplus) {
      lost.holds.push_back(hold->id);
    } else if (listed > 0) {
      lost.youngest_twin = std::max(lost.youngest_twin, hold->made);
    }
  }
  return lost;
}

}  // namespace

void note_ready(const Resources& totals, std::vector<InactiveLeases>& stuck) {
  // With no status to end them, these would pile up.
  constexpr std::size_t kMostTotals = 10'000;
  auto entry = std::ranges::lower_bound(stuck, totals, {}, &InactiveLeases::totals);
  if (entry == stuck.end() || entry->totals != totals) {
    if (stuck.size() >= kMostTotals) return;
    entry = stuck.insert(entry, {totals});
  }
  ++entry->leases;
  ++entry->pending;
}

std::vector<LostBids> lost_bids(const StatusFetched& fetched, Time since,
                                const Inventory& inventory, const HoldBook& book,
                                const Overcommit& overcommit, std::vector<InactiveLeases>& stuck) {
  std::map<Resources, std::vector<const Hold*>> by_totals;
  std::map<Resources, std::int64_t> reserved;
  for (const auto& [id, hold] : book.all()) {
    // The provider can be slower than we are to hear of a bid's end.
    if (hold.live() || hold.on_chain == OnChain::Ended) ++reserved[hold.reservation];
    if (hold.live() && hold.made > since && hold.reserved_since() < fetched.requested) {
      by_totals[hold.reservation].push_back(&hold);
    }
  }
  const Ledger ledger(fetched, inventory, book, overcommit);
  stuck = ledger.stuck_leases(stuck, reserved);
  std::vector<LostBids> all_lost;
  for (auto& [totals, holds] : by_totals) {
    const bool chain_will_tell = std::ranges::any_of(
        holds, [&](const Hold* hold) { return awaits_chain(*hold, book, fetched.requested); });
    const std::int64_t listed =
        ledger.holds_listed(totals, find_in(stuck, totals).pending, chain_will_tell);
    LostBids lost = choose_lost(holds, listed, book, fetched.requested);
    if (!lost.holds.empty()) all_lost.push_back(std::move(lost));
  }
  return all_lost;
}

}  // namespace bidgate::cluster
