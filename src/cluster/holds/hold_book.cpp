#include "hold_book.h"

#include <utility>

#include "bidgate/policy/price.h"
#include "pinned_cards.h"
#include "tally.h"

namespace bidgate::cluster {
namespace {

// Far above the bids that a provider can fund within a hold's life.
constexpr std::size_t kMaxHolds = 10'000;
constexpr std::int64_t kMaxBytes = 16 * kMebibyte;

// Roughly, with the allocator's and the indexes' share.
std::int64_t bytes_of(const Hold& hold) {
  const Order& order = hold.order;
  std::size_t bytes = 2 * sizeof(Hold) + order.owner.size() + order.denom.size();
  for (const std::vector<Service>* services : {&order.services, &hold.asked}) {
    for (const Service& service : *services) {
      bytes += sizeof(Service) + sizeof(Resources) + service.cards.size() * sizeof(Card) +
               service.volumes.size() * sizeof(Volume);
    }
  }
  return static_cast<std::int64_t>(bytes);
}

// All but the spots, which name their nodes in the other way.
template <typename To, typename From>
BasicHold<To> without_spots(const BasicHold<From>& hold) {
  return {hold.id,    hold.made,           hold.order,    {},
          hold.lease, hold.replanned,      hold.standing, hold.twin_made,
          hold.asked, hold.listed_pending, hold.number,   hold.on_chain};
}

}  // namespace

void pin_cards(SavedHold& hold, const std::vector<Card>& cards) {
  pin_cards_of(hold, [&](std::size_t spot) { return cards[spot]; });
}

HoldId HoldBook::add(const Order& order, const policy::Placement& placement,
                     const policy::Settings& settings, Time now) {
  const policy::ClusterView& view = inventory_.view();
  BasicHold<NodeId> made{++last_id_, now, order};
  made.spots.reserve(placement.size());
  for (const policy::Assignment& part : placement) {
    made.spots.push_back({part.service, part.node, part.replicas});
  }
  std::map<std::pair<std::uint32_t, std::uint32_t>, Card> priced;  // By service and hardware.
  pin_cards_of(made, [&](std::size_t spot) -> const Card& {
    const policy::Assignment& part = placement[spot];
    const policy::NodeView& node = view.nodes[part.node];
    const auto [card, added] = priced.try_emplace({part.service, node.hardware});
    if (added || node.two_vendors) {
      card->second = policy::held_card(order.services[part.service], node, view,
                                       settings.pricing_for(order.owner));
    }
    return card->second;
  });
  std::vector<Spot> spots = std::exchange(made.spots, {});
  Hold& hold = insert(std::move(made), settings.overcommit);
  set_standing(hold, Standing::Live);
  set_spots(hold, std::move(spots));
  keep_within_bounds();
  return last_id_;
}

bool HoldBook::note_pending(const ProviderStatus& status) {
  std::map<Resources, std::vector<Hold*>> won;  // By totals.
  for (const HoldId id : live_) {
    if (Hold& hold = at(id); !hold.lease.empty()) won[hold.reservation].push_back(&hold);
  }
  const auto count_among_won = [&](const std::vector<Resources>& entries) {
    std::map<Resources, std::int64_t> counts;
    for (const Resources& totals : entries) {
      if (won.contains(totals)) ++counts[totals];
    }
    return counts;
  };
  auto pending = count_among_won(status.pending);
  auto active = count_among_won(status.active);

  const auto& leases = inventory_.pods().by_reservation();
  bool changed = false;
  for (const auto& [totals, holds] : won) {
    const auto alike = leases.find(totals);
    const bool listed =
        pending[totals] > 0 && active[totals] < (alike == leases.end() ? 1 : alike->second.leases);
    for (Hold* hold : holds) {
      const bool was_booked = hold->booked();
      changed = std::exchange(hold->listed_pending, listed) != listed || changed;
      count_booked(*hold, was_booked);
    }
  }
  return changed;
}

void HoldBook::count_booked(const Hold& hold, bool was_booked) {
  if (hold.booked() == was_booked) return;
  inventory_.held().bids += was_booked ? -1 : 1;
  booking_work_ += (was_booked ? -1 : 1) * hold.booking_work();
  ++rebookings_;
}

bool HoldBook::expire(Time now, Duration ttl) {
  bool changed = false;
  for (auto id = live_.begin(); id != live_.end() && now - at(*id).made >= ttl;) {
    Hold& hold = at(*id++);
    if (!hold.spots.empty() && now - hold.made < hold.life(ttl)) continue;
    if (hold.lease.empty()) outcomes_.push_back({Outcome::Kind::Expired, hold.id});
    set_standing(hold, Standing::Dropped);
    hold.twin_made = {};
    changed = true;
  }
  while (!holds_.empty() && now - holds_.begin()->second.made >= 2 * ttl) {
    erase(holds_.begin()->first);
    changed = true;
  }
  return changed;
}

void HoldBook::drop(const std::vector<LostBids>& all_lost) {
  std::map<Resources, const LostBids*> by_totals;
  for (const LostBids& lost : all_lost) by_totals[at(lost.holds.front()).reservation] = &lost;
  // One that was dropped in place of these may now stand for their twins instead.
  for (const HoldId id : past_) {
    Hold& earlier = at(id);
    if (earlier.standing != Standing::Dropped || earlier.twin_made == Time{}) continue;
    const auto found = by_totals.find(earlier.reservation);
    if (found == by_totals.end()) continue;
    const LostBids& lost = *found->second;
    if (at(lost.holds.front()).made > earlier.twin_made) continue;
    earlier.twin_made = std::max(earlier.twin_made, lost.youngest_twin);
  }
  for (const LostBids& lost : all_lost) {
    for (const HoldId id : lost.holds) {
      Hold& hold = at(id);
      set_standing(hold, Standing::Dropped);
      hold.twin_made = lost.youngest_twin;
      if (hold.lease.empty()) outcomes_.push_back({Outcome::Kind::Lost, id});
    }
  }
}

void HoldBook::set_standing(Hold& hold, Standing standing) {
  std::set<HoldId>& from = hold.live() ? live_ : past_;
  // Holds mostly end in the order that they were made.
  auto entry = *from.begin() == hold.id ? from.extract(from.begin()) : from.extract(hold.id);
  const bool was_booked = hold.booked();
  hold.standing = standing;
  count_booked(hold, was_booked);
  std::set<HoldId>& ids = hold.live() ? live_ : past_;
  ids.insert(ids.end(), std::move(entry));  // It is mostly the newest.
  if (!hold.live()) set_spots(hold, {});
}

void HoldBook::set_spots(Hold& hold, std::vector<Spot> spots) {
  if (hold.spots.empty() != spots.empty()) count_keeping_room(hold, spots.empty() ? -1 : 1);
  // In this order, so that a node which is gone keeps its id if both name it.
  count_room(hold, spots, 1);
  count_room(hold, hold.spots, -1);
  const bool was_booked = hold.booked();
  hold.spots = std::move(spots);
  count_booked(hold, was_booked);
}

void HoldBook::end_replicas(Hold& hold, std::size_t spot, std::int64_t replicas) {
  Spot& ending = hold.spots[spot];
  if (ending.replicas == replicas && hold.spots.size() == 1) {
    set_spots(hold, {});
    return;
  }
  const Spot rest{ending.service, ending.node, ending.replicas - replicas,
                  std::max<std::int64_t>(ending.steered - replicas, 0)};
  if (rest.replicas > 0) count_room(hold, {rest}, 1);
  count_room(hold, {ending}, -1);
  ending = rest;
  if (rest.replicas == 0) hold.spots.erase(hold.spots.begin() + static_cast<std::ptrdiff_t>(spot));
}

void HoldBook::set_lease(Hold& hold, const std::string& lease) {
  claims_.erase(hold.lease);
  const bool was_booked = hold.booked();
  hold.lease = lease;
  count_booked(hold, was_booked);
  if (!lease.empty()) claims_[lease] = hold.id;
}

void HoldBook::set_on_chain(Hold& hold, OrderNumber number, OnChain state) {
  auto& numbered = owners_.at(hold.order.owner).numbered;
  numbered.erase({hold.number, hold.id});
  hold.number = number;
  hold.on_chain = state;
  if (number.known()) numbered.emplace(number, hold.id);
}

Hold* HoldBook::made_for(const Lease& lease) {
  const auto owner = owners_.find(lease.owner);
  if (owner == owners_.end()) return nullptr;
  const auto& numbered = owner->second.numbered;
  const auto found = numbered.lower_bound({lease.number, last_id_});
  return found != numbered.end() && found->first == lease.number ? &at(found->second) : nullptr;
}

Hold* HoldBook::claimed_by(const std::string& lease) {
  const auto claim = claims_.find(lease);
  return claim == claims_.end() ? nullptr : &at(claim->second);
}

const std::vector<HoldId>& HoldBook::of_owner(const std::string& owner) const {
  static const std::vector<HoldId> kNone;
  const auto found = owners_.find(owner);
  return found == owners_.end() ? kNone : found->second.holds;
}

Resources HoldBook::held_by(const std::string& owner) const {
  const auto found = owners_.find(owner);
  return found == owners_.end() ? Resources{} : found->second.held;
}

std::vector<SavedHold> HoldBook::save() const {
  std::vector<SavedHold> saved;
  saved.reserve(holds_.size());
  for (const auto& [id, hold] : holds_) {
    saved.push_back(without_spots<std::string>(hold));
    for (const Spot& spot : hold.spots) {
      saved.back().spots.push_back(
          {spot.service, inventory_.view().nodes[spot.node].name, spot.replicas, spot.steered});
    }
  }
  return saved;
}

void HoldBook::restore(const std::vector<SavedHold>& saved, HoldId last,
                       const Overcommit& overcommit) {
  while (!holds_.empty()) erase(holds_.begin()->first);
  last_id_ = last;
  for (const SavedHold& from : saved) {
    if (holds_.contains(from.id)) continue;
    last_id_ = std::max(last_id_, from.id);
    Hold& hold = insert(without_spots<NodeId>(from), overcommit);
    if (!hold.lease.empty()) claims_[hold.lease] = hold.id;
    set_on_chain(hold, from.number, from.on_chain);
    set_standing(hold, from.standing);
    if (!hold.live()) continue;
    std::vector<Spot> spots;
    for (const SavedHold::Spot& spot : from.spots) {
      if (spot.service >= hold.requests.size() || spot.replicas <= 0) continue;
      spots.push_back({spot.service, inventory_.id_of(spot.node), spot.replicas, spot.steered});
    }
    set_spots(hold, std::move(spots));
  }
  room_changed();
}

Hold& HoldBook::insert(BasicHold<NodeId> made, const Overcommit& overcommit) {
  const HoldId id = made.id;
  Hold& hold = holds_.emplace_hint(holds_.end(), id, Hold{std::move(made)})->second;
  hold.standing = Standing::Dropped;
  for (const Service& service : hold.order.services) {
    hold.requests.push_back(replica_request(service, overcommit));
  }
  hold.reservation = reservation_totals(hold.order);
  std::vector<HoldId>& owned = owners_[hold.order.owner].holds;
  owned.insert(std::ranges::lower_bound(owned, id), id);
  past_.insert(past_.end(), id);
  bytes_ += bytes_of(hold);
  return hold;
}

void HoldBook::erase(HoldId id) {
  const auto entry = holds_.begin()->first == id ? holds_.begin() : holds_.find(id);
  Hold& hold = entry->second;
  set_standing(hold, Standing::Dropped);
  set_lease(hold, "");
  const auto owner = owners_.find(hold.order.owner);
  std::vector<HoldId>& owned = owner->second.holds;
  owned.erase(std::ranges::lower_bound(owned, id));
  owner->second.numbered.erase({hold.number, id});
  if (owned.empty()) owners_.erase(owner);
  past_.erase(id);
  bytes_ -= bytes_of(hold);
  holds_.erase(entry);
}

void HoldBook::count_room(const Hold& hold, const std::vector<Spot>& spots, std::int64_t sign) {
  if (spots.empty()) return;
  Resources& owner_held = owners_.at(hold.order.owner).held;
  for (const Spot& spot : spots) {
    const Resources amounts = hold.requests[spot.service] * (spot.replicas * sign);
    inventory_.add_held(spot.node, {hold.id, amounts}, hold.reservation.gpus > 0,
                        hold.devices_of(spot) * sign);
    owner_held += amounts;
    count_cpu_replicas(hold, spot, sign);
  }
  if (hold.reservation.gpus > 0) ++gpu_moves_;
  bytes_ += std::ssize(spots) * static_cast<std::int64_t>(sizeof(Spot)) * sign;
  if (sign < 0 && some_lack_room_) room_changed();
}

void HoldBook::count_cpu_replicas(bool wanted) {
  counts_cpu_replicas_ = wanted;
  inventory_.held().cpu_replicas.clear();
  for (const auto& [id, hold] : holds_) {
    for (const Spot& spot : hold.spots) count_cpu_replicas(hold, spot, 1);
  }
}

void HoldBook::count_cpu_replicas(const Hold& hold, const Spot& spot, std::int64_t sign) {
  const Resources& each = hold.requests[spot.service];
  if (counts_cpu_replicas_ && each.gpus == 0) {
    tally(inventory_.held().cpu_replicas, each, spot.replicas * sign);
  }
}

void HoldBook::count_keeping_room(const Hold& hold, std::int64_t sign) {
  keeping_room_ = sign > 0 ? keeping_room_ + 1 : keeping_room_ - 1;
  // Capped, since nothing but the provider has checked that the storage exists.
  const policy::StorageAndIps leased{std::min(total_persistent_bytes(hold.order), kMaxAmount),
                                     total_ips(hold.order), hold.reservation};
  if (leased.storage_bytes == 0 && leased.ips == 0) return;
  policy::Held& held = inventory_.held();
  held.storage_bytes += leased.storage_bytes * sign;
  held.ips += leased.ips * sign;
  if (sign > 0) {
    held.by_bid.emplace(hold.id, leased);
  } else {
    held.by_bid.erase(hold.id);
  }
}

void HoldBook::keep_within_bounds() {
  while (holds_.size() > 1 && (holds_.size() > kMaxHolds || bytes_ > kMaxBytes)) {
    if (!past_.empty()) {
      erase(*past_.begin());
      continue;
    }
    outcomes_.push_back({Outcome::Kind::Evicted, *live_.begin()});
    erase(*live_.begin());
  }
}

}  // namespace bidgate::cluster
