#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "bidgate/model/hook_time.h"
#include "provider.h"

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

// The provider reserves room for every order before the hook runs, and dropping a reservation gives
// nothing back. This asks for a refresh once one has been dropped. Any sooner, and the rebuilt
// inventory would have it taken off again.
//
// A status shows that directly: an order that was listed, or has reached the hook since, is not in
// `pending`. Without one, the refresh goes by the clock, from a decline or a bid's end on the
// chain.
class DroppedOrderWatch final : public Feature, public Observer {
 public:
  DroppedOrderWatch(Context& context, StatusSource& status, ProviderRefresher& refresher)
      : context_(context),
        status_(status),
        refresher_(refresher),
        look_timer_(context.loop()),
        linger_timer_(context.loop()),
        open_bids_timer_(context.loop()) {
    context.live_cluster().observe(*this);
    open_bids_timer_.every(kOpenBidsPeriod, [this] { cover_open_bids(); });
  }

  void decided(const Decided& decided) override {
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
      look_soon(decided.now);
    }
  }

  void applying(const cluster::Event& event, Time now) override {
    if (const auto* fetched = std::get_if<cluster::StatusFetched>(&event)) {
      compare(*fetched);
      follow_declines(fetched->requested);
    } else if (std::holds_alternative<cluster::StatusFailed>(event) && !arrivals_.empty()) {
      give_up_matching();
    } else if (const auto* read = std::get_if<cluster::ChainRead>(&event)) {
      const auto ended = [](const auto& bid) { return bid.state == cluster::OnChain::Ended; };
      if (refresher_.enabled() && std::ranges::any_of(read->bids, ended)) look_soon(now);
    }
  }

  void outcome(const cluster::Outcome& outcome, Time /*now*/) override {
    if (outcome.kind == cluster::Outcome::Kind::Expired && !status_.usable()) refresher_.refresh();
  }

 private:
  struct Arrival {
    Resources totals;
    Time answered;
  };

  // An order that was both listed and answered since counts twice, which costs one needless patch.
  // Counting it once could let a new order hide a dropped one of the same size.
  void compare(const cluster::StatusFetched& fetched) {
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

  void follow_declines(Time requested) {
    std::erase_if(declined_, [&](const auto& decline) {
      const auto& [totals, answered] = decline;
      return answered < requested && (!listed_.contains(totals) || requested - answered > kLinger);
    });
    if (!declined_.empty()) look_after(kLookPeriod);
  }

  void give_up_matching() {
    arrivals_.clear();
    declined_.clear();
    refresher_.refresh();
  }

  void look_soon(Time now) { look_after(std::max(kHookTime, last_look_ + kLookPeriod - now)); }

  void look_after(Duration delay) {
    if (!look_timer_.pending()) look_timer_.after(delay, [this] { look(); });
  }

  void look() {
    last_look_ = context_.now();
    if (status_.usable()) {
      status_.ask();
      return;
    }
    refresher_.refresh();
    linger_timer_.after(kLinger, [this] { refresher_.refresh(); });
  }

  void cover_open_bids() {
    if (!status_.usable() && context_.now() - last_bid_ < kBidLife) refresher_.refresh();
  }

  Context& context_;
  StatusSource& status_;
  ProviderRefresher& refresher_;
  std::map<Resources, std::int64_t> listed_;  // The last status's `pending`.
  std::vector<Arrival> arrivals_;             // Answered since that status was requested.
  std::map<Resources, Time> declined_;        // Of late, and perhaps still reserved.
  Time last_look_;
  Time last_bid_;
  net::Timer look_timer_;
  net::Timer linger_timer_;
  net::Timer open_bids_timer_;
};

}  // namespace

std::unique_ptr<Feature> watch_dropped_orders(Context& context, StatusSource& status,
                                              ProviderRefresher& refresher) {
  return std::make_unique<DroppedOrderWatch>(context, status, refresher);
}

}  // namespace bidgate::daemon
