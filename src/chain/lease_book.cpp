#include "lease_book.h"

#include <algorithm>

namespace bidgate::chain {
namespace {

// No event tells of a withdrawal, and the provider's chart makes one each hour.
constexpr Duration kCensusPeriod = std::chrono::hours(1);
constexpr Duration kCensusPeriodWithoutEvents = std::chrono::minutes(5);
constexpr std::size_t kMaxLeasesInDoubt = 10'000;

}  // namespace

void LeaseBook::read_block(const akash::BlockResults& block, std::optional<Time> time, Time now) {
  using enum akash::MarketEvent::Kind;
  if (time) {
    time = std::min(*time, now);
    new_tip_ = {block.height, *time};
  }
  for (const akash::MarketEvent& event : block.events) {
    if (event.provider == provider_ && (event.kind == LeaseCreated || event.kind == LeaseClosed)) {
      read_event(event, block.height, time);
    }
  }
  if (block.unreadable_events > 0) note_gap(now + kCensusPeriodWithoutEvents);
}

void LeaseBook::read_event(const akash::MarketEvent& event, std::int64_t height,
                           std::optional<Time> time) {
  last_change_ = std::max(last_change_, height);
  const auto known = leases_.find(event.order);
  const bool closes = event.kind == akash::MarketEvent::Kind::LeaseClosed;
  if (closes) {
    doubt(event.order);
    unkept_.erase(event.order);
  }
  // Its event names neither its price nor its start.
  if (closes && known == leases_.end()) return;

  // A query can have been a block or two ahead of this.
  OwnLease lease =
      known == leases_.end() ? OwnLease{event.order, event.price, height} : lease_of(*known);
  if (closes && lease.closed_height == 0) {
    lease.closed_height = height;
    lease.paid.reset();
  }
  const bool kept = tell(lease);
  if (time) {
    new_times_[height] = *time;
  } else if (kept) {
    untimed_.emplace(height, lease.id);
  }
}

void LeaseBook::begin_census(Time now) {
  ++census_;
  census_due_ = now + kCensusPeriod;
}

void LeaseBook::end_census(std::vector<OrderId> unsettled) {
  counted_ = true;
  unkept_.erase_before(census_);
  for (const auto& [id, known] : leases_) {
    if (known.closed_height == 0 && known.census != census_) doubt(id);
  }
  for (OrderId& id : unsettled) {
    if (leases_.contains(id) || unkept_.contains(id) || asked_in_vain_.contains(id)) continue;
    doubt(std::move(id));
  }
}

void LeaseBook::read_lease(const OwnLease& lease) {
  const auto known = leases_.find(lease.id);
  const bool is_new = known == leases_.end();
  const std::int64_t closed_before = is_new ? 0 : known->second.closed_height;
  // A closed lease never runs again, so that node is behind.
  if (closed_before != 0 && lease.closed_height == 0) return;
  in_doubt_.erase(lease.id);
  last_change_ = std::max(last_change_, lease.closed_height);
  if (lease.closed_height != 0 && !lease.paid) asked_in_vain_.put(lease.id, census_);
  if (!tell(lease)) return;
  if (is_new) untimed_.emplace(lease.created_height, lease.id);
  if (lease.closed_height != closed_before) untimed_.emplace(lease.closed_height, lease.id);
  forget_if_done(lease.id);
}

void LeaseBook::read_time(const Untimed& asked, std::optional<BlockTime> block) {
  untimed_.erase(asked);
  const auto known = leases_.find(asked.second);
  if (known == leases_.end()) return;
  if (block) {
    new_times_[block->height] = block->time;
    news_.insert_or_assign(known->first, lease_of(*known));
  }
  forget_if_done(asked.second);
}

// Says whether there is room to remember it too.
bool LeaseBook::tell(const OwnLease& lease) {
  news_.insert_or_assign(lease.id, lease);
  const bool has_room = leases_.size() < kMaxLeases || leases_.contains(lease.id);
  if (!has_room && lease.closed_height == 0) {
    unkept_.put(lease.id, census_);
  } else {
    unkept_.erase(lease.id);
  }
  if (!has_room) return false;
  const auto [known, is_new] = leases_.try_emplace(lease.id);
  if (!is_new && known->second.closed_height == 0) --running_;
  if (lease.closed_height == 0) ++running_;
  known->second = {lease.price, lease.paid, lease.created_height, lease.closed_height, census_};
  return true;
}

// One that finds no room is still unsettled at the next census.
void LeaseBook::doubt(OrderId id) {
  if (in_doubt_.size() < kMaxLeasesInDoubt) in_doubt_.insert(std::move(id));
}

void LeaseBook::forget_if_done(const OrderId& id) {
  const Known& known = leases_.at(id);
  if (known.closed_height != 0 && !in_doubt_.contains(id) &&
      !untimed_.contains({known.created_height, id}) &&
      !untimed_.contains({known.closed_height, id})) {
    leases_.erase(id);
  }
}

void LeaseBook::forget(const OrderId& id) {
  in_doubt_.erase(id);
  asked_in_vain_.put(id, census_);
  const auto known = leases_.extract(id);
  if (known && known.mapped().closed_height == 0) --running_;
}

OwnLease LeaseBook::lease_of(const Leases::value_type& known) {
  const auto& [id, lease] = known;
  return {id, lease.price, lease.created_height, lease.closed_height, lease.paid};
}

std::optional<std::int64_t> LeaseBook::running() const {
  return counted_ ? std::optional(running_ + unkept_.size()) : std::nullopt;
}

OwnLeaseNews LeaseBook::take_news() {
  if (const auto tip = std::exchange(new_tip_, {})) new_times_.emplace(tip->height, tip->time);
  OwnLeaseNews news;
  for (auto& [id, lease] : std::exchange(news_, {})) news.leases.push_back(std::move(lease));
  for (const auto& [height, time] : std::exchange(new_times_, {})) {
    news.blocks.push_back({height, time});
  }
  return news;
}

}  // namespace bidgate::chain
