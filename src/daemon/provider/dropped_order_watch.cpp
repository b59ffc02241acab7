#include "dropped_order_watch.h"

#include <algorithm>
#include <utility>

#include "bidgate/model/hook_time.h"

namespace bidgate::daemon {
namespace {

using namespace std::chrono_literals;

// A busy provider is slow to drop a declined order, so it is looked at again for a while. After
// that, the polls find it.
constexpr Duration kLookPeriod = 500ms;
constexpr Duration kLinger = 3s;
// A bid waits five minutes for a lease, and a lease five more for its manifest.
constexpr Duration kBidLife = 11min;
constexpr Duration kOpenBidsPeriod = 30s;
constexpr std::size_t kMaxArrivals = 10'000;

}  // namespace

DroppedOrderWatch::DroppedOrderWatch(Context& context, StatusSource& status,
                                     ProviderRefresher& refresher)
    : context_(context),
      status_(status),
      refresher_(refresher),
      look_timer_(context.loop()),
      linger_timer_(context.loop()),
      open_bids_timer_(context.loop()) {
  context.live_cluster().observe(*this);
  open_bids_timer_.every(kOpenBidsPeriod, [this] { cover_open_bids(); });
}

void DroppedOrderWatch::decided(const Decided& decided) {
  // Nothing is reserved for a call with no owner.
  if (decided.order.owner.empty() || !refresher_.enabled()) return;
  const Resources totals = reservation_totals(decided.order);
  const bool bid = decided.bid.decision.bid;
  if (status_.usable()) {
    if (arrivals_.size() == kMaxArrivals) give_up_matching();
    arrivals_.push_back({totals, decided.now});
    if (!bid) declined_[totals] = decided.now;
  }
  if (bid) {
    last_bid_ = decided.now;
  } else {
    look_after(std::max(kHookTime, last_look_ + kLookPeriod - decided.now));
  }
}

void DroppedOrderWatch::applying(const cluster::Event& event, Time /*now*/) {
  if (const auto* fetched = std::get_if<cluster::StatusFetched>(&event)) {
    compare(*fetched);
    follow_declines(fetched->requested);
  } else if (std::holds_alternative<cluster::StatusFailed>(event) && !arrivals_.empty()) {
    give_up_matching();
  }
}

void DroppedOrderWatch::outcome(const cluster::Outcome& outcome, Time /*now*/) {
  if (outcome.kind == cluster::Outcome::Kind::Expired && !status_.usable()) refresher_.refresh();
}

// An order that was both listed and answered since counts twice, which costs one needless patch.
// Counting it once could let a new order hide a dropped one of the same size.
void DroppedOrderWatch::compare(const cluster::StatusFetched& fetched) {
  std::map<Resources, std::int64_t> expected = std::exchange(listed_, {});
  for (const Resources& totals : fetched.status.pending) ++listed_[totals];

  const auto later = std::ranges::find_if(
      arrivals_, [&](const Arrival& arrival) { return arrival.answered >= fetched.requested; });
  for (auto arrival = arrivals_.begin(); arrival != later; ++arrival) ++expected[arrival->totals];
  arrivals_.erase(arrivals_.begin(), later);

  for (const auto& [totals, count] : expected) {
    const auto listed = listed_.find(totals);
    if (listed == listed_.end() || listed->second < count) refresher_.refresh();
  }
}

void DroppedOrderWatch::follow_declines(Time requested) {
  std::erase_if(declined_, [&](const auto& decline) {
    const auto& [totals, answered] = decline;
    return answered < requested && (!listed_.contains(totals) || requested - answered > kLinger);
  });
  if (!declined_.empty()) look_after(kLookPeriod);
}

void DroppedOrderWatch::give_up_matching() {
  arrivals_.clear();
  declined_.clear();
  refresher_.refresh();
}

void DroppedOrderWatch::look_after(Duration delay) {
  if (!look_timer_.pending()) look_timer_.after(delay, [this] { look(); });
}

void DroppedOrderWatch::look() {
  last_look_ = context_.now();
  if (status_.usable()) {
    status_.ask();
    return;
  }
  refresher_.refresh();
  linger_timer_.after(kLinger, [this] { refresher_.refresh(); });
}

void DroppedOrderWatch::cover_open_bids() {
  if (!status_.usable() && context_.now() - last_bid_ < kBidLife) refresher_.refresh();
}

}  // namespace bidgate::daemon
