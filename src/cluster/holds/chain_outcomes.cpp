#include "chain_outcomes.h"

#include <ranges>

namespace bidgate::cluster {

ChainOutcomes::Leases ChainOutcomes::apply(const ChainRead& read, const policy::Settings& settings,
                                           Duration ttl, Time now) {
  Leases leases;
  const auto revive = [&](Hold& hold) {
    if (hold.standing != Standing::Dropped || now - hold.made >= hold.life(ttl)) return;
    if (!hold.lease.empty()) {
      const Lease* const lease = inventory_.leases().find(hold.lease);
      if (lease == nullptr || lease->closing) return;
      leases.named.insert(hold.lease);
    }
    book_.revive(hold, settings);
  };

  const bool caught_up = read.current && !book_.chain_current();
  book_.set_chain_current(read.current);
  const Told told = record(read.bids);
  const std::map<HoldId, const Lease*> own_leases = leases_of(told);
  Losses losses;
  for (const auto& [id, before] : told) {
    Hold& hold = book_.at(id);
    const bool had_its_room = hold.standing != Standing::Dropped;
    const bool mistaken = is_mistaken(hold, before);
    // One that had settled by mistake left its bid to be taken for another hold's.
    const bool was_counted = hold.live() || (mistaken && had_its_room);
    if (mistaken) {
      if (inventory_.leases().find(hold.lease) != nullptr) leases.mistaken.insert(hold.lease);
      claims_.give_back(hold, settings);
    }
    if (own_leases.contains(id)) leases.named.insert(own_leases.at(id)->namespace_name);

    if (hold.on_chain == OnChain::Ended) {
      if (had_its_room && !own_leases.contains(id) && hold.lease.empty()) {
        outcomes_.push_back({Outcome::Kind::Lost, id});
      }
      if (hold.live()) book_.set_standing(hold, Standing::Dropped);
      if (was_counted) losses.emplace(hold.reservation, hold.made);
    } else if (before.on_chain == OnChain::Ended || hold.on_chain == OnChain::Won ||
               book_.vouched_for(hold)) {
      // From a follower that is behind, Open is older news than the status that dropped it.
      revive(hold);
    }
  }
  for (const HoldId id : dropped_in_place_of(std::move(losses))) revive(book_.at(id));
  if (caught_up) {
    for (const auto& [id, hold] : book_.all()) {
      if (hold.stands_on_chain()) revive(book_.at(id));
    }
  }
  return leases;
}

// All at once, so that only the last word on each hold is acted on.
ChainOutcomes::Told ChainOutcomes::record(const std::vector<BidNews>& bids) {
  Told told;
  for (const BidNews& news : bids) {
    if (!book_.all().contains(news.hold) || book_.at(news.hold).made != news.made) continue;
    Hold& hold = book_.at(news.hold);
    told.try_emplace(hold.id, Before{hold.number, hold.on_chain});
    book_.set_on_chain(hold, news.state == OnChain::Unknown ? OrderNumber{} : news.order,
                       news.state);
  }
  return told;
}

bool ChainOutcomes::is_mistaken(const Hold& hold, const Before& before) const {
  if (hold.lease.empty() || !hold.number.known()) return false;
  const Lease* const lease = inventory_.leases().find(hold.lease);
  // One that has come and gone was a guess, and cannot be that of a bid which still stands.
  if (lease == nullptr) return hold.number != before.number && hold.stands_on_chain();
  if (lease->number.known()) return !hold.is_for(*lease);
  return hold.on_chain == OnChain::Ended && before.on_chain == OnChain::Open;
}

// The leases of these holds' owners that have a hold with their number, by that hold.
std::map<HoldId, const Lease*> ChainOutcomes::leases_of(const Told& told) {
  std::set<std::string_view> owners;
  std::map<HoldId, const Lease*> leases;
  for (const auto& [id, before] : told) {
    const std::string& owner = book_.at(id).order.owner;
    if (!owners.insert(owner).second) continue;
    for (const Lease* lease : inventory_.leases().of_owner(owner)) {
      if (const Hold* hold = book_.made_for(*lease)) leases[hold->id] = lease;
    }
  }
  return leases;
}

// A status may have shown these losses already, and each been taken for that of an older, like bid.
std::vector<HoldId> ChainOutcomes::dropped_in_place_of(Losses losses) const {
  std::vector<HoldId> dropped;
  for (const auto& [id, hold] : std::views::reverse(book_.all())) {
    if (losses.empty()) break;
    if (hold.standing != Standing::Dropped || hold.on_chain == OnChain::Ended ||
        !hold.lease.empty()) {
      continue;
    }
    const auto loss = losses.lower_bound({hold.reservation, hold.twin_made});
    if (loss == losses.end() || loss->first != hold.reservation) continue;
    losses.erase(loss);
    dropped.push_back(id);
  }
  return dropped;
}

}  // namespace bidgate::cluster
