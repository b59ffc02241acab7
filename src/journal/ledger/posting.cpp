#include "posting.h"

#include <algorithm>
#include <set>

#include "shape.h"

namespace bidgate::journal {
namespace {

// A provider names a namespace after its lease, but nothing keeps a name from being used again.
bool is_same_lease(const LedgerLease& known, const Lease& lease) {
  if (known.id.number.known() && lease.number.known()) return known.id.number == lease.number;
  return !known.ended || lease.created <= *known.ended;
}

// Reports need only the heights at which months begin.
void add_block(std::vector<BlockTime>& blocks, const BlockTime& block) {
  const auto disagrees = [&](const BlockTime& known) {
    if (known.height == block.height) return true;
    return known.height < block.height ? known.time > block.time : known.time < block.time;
  };
  // A node's wrong answer gives way to the next one, but it cannot rewrite other months.
  std::erase_if(blocks, [&](const BlockTime& known) {
    return disagrees(known) && month_of(known.time) == month_of(block.time);
  });
  if (std::ranges::any_of(blocks, disagrees)) return;
  blocks.insert(std::ranges::lower_bound(blocks, block), block);
  for (std::size_t at = blocks.size() - 1; at >= 2; --at) {
    if (month_of(blocks[at].time) == month_of(blocks[at - 2].time))
      blocks.erase(blocks.begin() + static_cast<std::ptrdiff_t>(at) - 1);
  }
}

Time time_of_block(std::int64_t height, const std::vector<BlockTime>& blocks, Time now,
                   std::int64_t blocks_per_month) {
  if (blocks.empty()) return now;
  const auto distance = [&](const BlockTime& block) { return std::abs(block.height - height); };
  const BlockTime nearest = std::ranges::min(blocks, {}, distance);
  const Int128 micros = nearest.time.time_since_epoch().count() +
                        Int128{height - nearest.height} * kPricedMonth.count() / blocks_per_month;
  return Time(Duration(
      static_cast<std::int64_t>(std::clamp<Int128>(micros, 0, now.time_since_epoch().count()))));
}

}  // namespace

void Posting::post(const LeaseSighting& sighting) {
  const Lease& seen = sighting.running.lease;
  change(seen, [&](LedgerLease& lease) {
    improve_shape(lease.shape, sighting.running, setup_.settings);
    if (!sighting.ended && !seen.closing) {
      lease.ended.reset();
    } else if (!lease.ended) {
      lease.ended = std::max(lease.started, sighting.ended.value_or(summary_.watched_until));
    }
    if (!sighting.match) return;
    const auto& [hold, usd_per_month] = *sighting.match;
    if (hold == 0 || usd_per_month) {
      lease.bid_usd_per_month = usd_per_month;
    } else if (const std::optional<Decimal> earlier = setup_.earlier_bid(seen.owner, hold)) {
      lease.bid_usd_per_month = earlier;
    }
  });
}

void Posting::post(const LeaseRange& range) {
  std::set<std::pair<std::string_view, std::string_view>> there;
  for (const RunningLease& running : range.leases) {
    there.emplace(running.lease.owner, running.lease.namespace_name);
    post(LeaseSighting{running});
  }
  const Lease* const up_to = range.last ? nullptr : &range.leases.back().lease;
  for (Lease after = range.after;;) {
    const std::vector<LeaseRow> rows = tables_.in_cluster(after, up_to);
    if (rows.empty()) return;
    for (const LeaseRow& row : rows) {
      if (!there.contains({row.lease.id.owner, row.lease.namespace_name})) end_unseen(row);
    }
    after = {rows.back().lease.namespace_name, rows.back().lease.id.owner};
  }
}

void Posting::post(const Watched& watched) {
  for (const auto& [month, more] : watched.gpus) {
    GpuMonth& sum = summary_.gpus[month];
    sum.observed += more.observed;
    for (const auto& [model, use] : more.models) sum.models[model] += use;
  }
  summary_.first_seen = std::min(summary_.first_seen.value_or(watched.from), watched.from);
  summary_.watched_until = watched.until;
  if (setup_.journal_is_read) summary_.journal_until = watched.until;
}

void Posting::post(const OwnLeaseNews& news) {
  summary_.network = news.network;
  for (const BlockTime& block : news.blocks) add_block(summary_.blocks[news.network], block);
  for (const OwnLease& own : news.leases) post_lease(own, news);
}

void Posting::post_lease(const OwnLease& own, const OwnLeaseNews& news) {
  std::vector<LeaseRow> rows = tables_.numbered(own.id);
  std::erase_if(rows, [&](const LeaseRow& row) {
    return row.lease.chain && row.lease.chain->network != news.network;
  });
  const auto has_terms = [](const LeaseRow& row) { return row.lease.chain.has_value(); };
  LeaseRow row = rows.empty() ? LeaseRow{.lease = {own.id}} : std::ranges::max(rows, {}, has_terms);
  const LedgerLease before = row.lease;
  if (row.lease.namespace_name.empty()) {
    const auto exact = std::ranges::find(news.blocks, own.created_height, &BlockTime::height);
    if (exact != news.blocks.end()) {
      row.lease.started = exact->time;
    } else if (row.seq == 0) {
      row.lease.started = time_of_block(own.created_height, summary_.blocks[news.network],
                                        setup_.now, setup_.settings.pricing.blocks_per_month);
    }
  }
  ChainTerms terms = before.chain.value_or(ChainTerms{news.network});
  terms.price = own.price;
  terms.created_height = own.created_height;
  if (!terms.usd_per_coin) terms.usd_per_coin = own.usd_per_coin;
  // A closed lease never runs again, so news that says otherwise is from a node that is behind.
  if (own.closed_height != 0) terms.closed_height = own.closed_height;
  if (own.closed_height != 0 && own.paid) terms.paid = own.paid;
  row.lease.chain = std::move(terms);
  if (!row.lease.shape) shapeless_.push_back(own.id);
  if (row.lease != before) store(row);
}

void Posting::post_story(const OrderStory& story) {
  for (LeaseRow& row : tables_.numbered(story.id)) {
    if (row.lease.shape) continue;
    row.lease.shape = shape_of_story(story, setup_.settings);
    store(row);
  }
}

bool Posting::post_won(const Answered& bid) {
  if (!bid.lease || !bid.price) return false;
  bool lacks_number = false;
  const LeaseSpan& span = *bid.lease;
  const Decimal usd_per_month = bid.price->usd_per_month;
  // The journal's samples are minutes apart, so the ledger may have seen it run for longer.
  const std::optional<LeaseRow> known = tables_.latest_named(bid.order.owner, span.namespace_name);
  const Time seen_until = known && known->lease.in_cluster() ? summary_.watched_until : Time{};
  change({span.namespace_name, bid.order.owner, span.started}, [&](LedgerLease& lease) {
    if (!lease.ended && span.ended)
      lease.ended = std::max({lease.started, *span.ended, seen_until});
    if (!lease.bid_usd_per_month) lease.bid_usd_per_month = usd_per_month;
    if (!lease.shape) lease.shape = shape_of_bid(bid, setup_.settings);
    lacks_number = !lease.id.number.known();
  });
  return lacks_number;
}

void Posting::post_number(const Lease& lease) {
  std::optional<LeaseRow> row = tables_.latest_named(lease.owner, lease.namespace_name);
  if (!row || row->lease.id.number.known() || !lease.number.known()) return;
  set_number(*row, lease.number);
  store(*row);
}

void Posting::change(const Lease& lease, const std::function<void(LedgerLease&)>& edit) {
  std::optional<LeaseRow> known = tables_.latest_named(lease.owner, lease.namespace_name);
  if (known && !is_same_lease(known->lease, lease)) {
    if (known->lease.in_cluster()) end_unseen(*known);
    known.reset();
  }
  // A snapshot made by hand may give no time.
  const Time started = lease.created > Time{} ? lease.created : setup_.now;
  LeaseRow row = known.value_or(LeaseRow{.lease = {{lease.owner}, lease.namespace_name, started}});
  if (!row.lease.id.number.known() && lease.number.known()) set_number(row, lease.number);
  edit(row.lease);
  if (!known || row.lease != known->lease) store(row);
}

// The chain may have shown the lease first.
void Posting::set_number(LeaseRow& row, const OrderNumber& number) {
  row.lease.id.number = number;
  for (const LeaseRow& other : tables_.numbered(row.lease.id)) {
    if (!other.lease.namespace_name.empty()) continue;
    row.lease.chain = other.lease.chain;
    if (row.seq == 0) {
      row.seq = other.seq;
    } else {
      tables_.erase(other);
    }
    return;
  }
}

// It ended while nobody watched, so it counts only for as long as it is known to have run.
void Posting::end_unseen(LeaseRow row) {
  row.lease.ended = std::max(row.lease.started, summary_.watched_until);
  store(row);
}

void Posting::store(const LeaseRow& row) {
  const std::optional<ChainTerms>& terms = row.lease.chain;
  if (terms && !row.lease.namespace_name.empty() &&
      std::ranges::count(summary_.networks_in_cluster, terms->network) == 0) {
    summary_.networks_in_cluster.push_back(terms->network);
  }
  if (row.seq != 0 || make_room(row.lease)) tables_.put(row, setup_.now);
}

// Leases that are over go first. The last of the room is for those whose price is known.
bool Posting::make_room(const LedgerLease& lease) {
  if (!setup_.max_bytes) return true;
  const std::int64_t most =
      *setup_.max_bytes / 4 * (lease.bid_usd_per_month || lease.chain ? 4 : 3);
  if (database_.used_bytes() < most) return true;
  summary_.incomplete = true;
  return tables_.erase_some_that_are_over() || database_.used_bytes() < most;
}

}  // namespace bidgate::journal
