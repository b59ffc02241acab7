#include "count_keeper.h"

#include <utility>

namespace bidgate::cluster {
namespace {

constexpr std::int64_t kFewBids = 100;
// Booking one takes about a microsecond.
constexpr Duration kPausePerBid = std::chrono::microseconds(200);

}  // namespace

void CountKeeper::before_reading(const Overcommit& overcommit) {
  if (!next_recount_ && counted_at_ != changes()) recount(overcommit);
}

bool CountKeeper::tick(const Overcommit& overcommit, Time now) {
  const std::int64_t bids = book_.booking_work();
  if (bids <= kFewBids) return std::exchange(next_recount_, std::nullopt).has_value();
  // Bids that have ended stay booked until then, and a rush of new ones must not pile up on them.
  const bool due = !next_recount_ || now >= *next_recount_ || added_ >= bids;
  if (!due || (next_recount_ && counted_at_ == changes())) return false;
  recount(overcommit);
  next_recount_ = now + kPausePerBid * bids;
  return true;
}

// It is booked last, so the count need not start again.
void CountKeeper::add(HoldId id, const Overcommit& overcommit) {
  const bool was_current = counted_at_ == changes() - 1;
  if (!was_current && !next_recount_) return;
  policy::FirstFit first_fit(inventory_.view(), overcommit);
  book(book_.at(id), first_fit);
  ++added_;
  if (was_current) counted_at_ = changes();
}

void CountKeeper::recount(const Overcommit& overcommit) {
  const policy::ClusterView& view = inventory_.view();
  inventory_.provider_count() = policy::unbooked_count(view, inventory_.by_name());
  policy::FirstFit first_fit(view, overcommit);
  for (const HoldId id : book_.live()) {
    if (const Hold& hold = book_.at(id); hold.booked()) book(hold, first_fit);
  }
  added_ = 0;
  counted_at_ = changes();
}

void CountKeeper::book(const Hold& hold, policy::FirstFit& first_fit) {
  const auto booking = first_fit.book(hold.asked.empty() ? hold.order.services : hold.asked);
  if (!booking) return;
  for (const auto& [at, taken] : *booking) inventory_.provider_count()[at].room -= taken;
}

}  // namespace bidgate::cluster
