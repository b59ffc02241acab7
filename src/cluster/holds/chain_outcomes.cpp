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
  for (const auto& [id, before] : record(read.bids)) {
    Hold& hold = book_.at(id);
    const bool was_reserved = hold.live();
    const bool had_its_room = hold.standing != Standing::Dropped;
    if (is_mistaken(hold, before)) {
      if (inventory_.leases().find(hold.lease) != nullptr) leases.mistaken.insert(hold.lease);
      claims_.give_back(hold, settings);
    }
    const Lease* const lease = lease_of(hold);
    if (lease != nullptr) leases.named.insert(lease->namespace_name);

    if (hold.on_chain == OnChain::Ended) {
      if (had_its_room && lease == nullptr && hold.lease.empty()) {
        outcomes_.push_back({Outcome::Kind::Lost, id});
      }
      if (hold.live()) book_.set_standing(hold, Standing::Dropped);
      Hold* const twin = was_reserved ? dropped_in_place_of(hold, now - ttl) : nullptr;
      if (twin != nullptr) revive(*twin);
    } else if (before.on_chain == OnChain::Ended || hold.on_chain == OnChain::Won ||
               book_.vouched_for(hold)) {
      // From a follower that is behind, Open is older news than the status that dropped it.
      revive(hold);
    }
  }
  if (caught_up) {
    for (const auto& [id, hold] : book_.all()) {
      if (hold.stands_on_chain()) revive(book_.at(id));
    }
  }
  return leases;
}

// All at once, so that only the last word on each hold is acted on.
std::map<HoldId, ChainOutcomes::Before> ChainOutcomes::record(const std::vector<BidNews>& bids) {
  std::map<HoldId, Before> before;
  for (const BidNews& news : bids) {
    if (!book_.all().contains(news.hold) || book_.at(news.hold).made != news.made) continue;
    Hold& hold = book_.at(news.hold);
    before.try_emplace(hold.id, Before{hold.number, hold.on_chain});
    book_.set_on_chain(hold, news.state == OnChain::Unknown ? OrderNumber{} : news.order,
                       news.state);
  }
  return before;
}

bool ChainOutcomes::is_mistaken(const Hold& hold, const Before& before) const {
  if (hold.lease.empty() || !hold.number.known()) return false;
  const Lease* const lease = inventory_.leases().find(hold.lease);
  // One that has come and gone was a guess, and cannot be that of a bid which still stands.
  if (lease == nullptr) return hold.number != before.number && hold.stands_on_chain();
  if (lease->number.known()) return !hold.is_for(*lease);
  return hold.on_chain == OnChain::Ended && before.on_chain == OnChain::Open;
}

const Lease* ChainOutcomes::lease_of(const Hold& hold) const {
  for (const Lease* lease : inventory_.leases().of_owner(hold.order.owner)) {
    if (hold.is_for(*lease)) return lease;
  }
  return nullptr;
}

// A status may have shown this loss already, and have been taken for that of an older, like bid.
Hold* ChainOutcomes::dropped_in_place_of(const Hold& lost, Time made_since) {
  for (const auto& [id, hold] : std::views::reverse(book_.all())) {
    if (hold.made <= made_since) break;
    if (hold.standing == Standing::Dropped && hold.on_chain != OnChain::Ended &&
        hold.lease.empty() && hold.twin_made >= lost.made && hold.reservation == lost.reservation) {
      return &book_.at(id);
    }
  }
  return nullptr;
}

}  // namespace bidgate::cluster
