#include "queries.h"

#include <fmt/core.h>

#include "bidgate/chain/refusals.h"
#include "story_times.h"

namespace bidgate::chain {
namespace {

constexpr int kQueriesAtOnce = 4;
constexpr std::size_t kFarBehind = 2'000;
constexpr std::size_t kMaxWaitingQueries = 20'000;
// A block's results are saved before its state is, but only just.
constexpr int kTriesToFind = 5;
constexpr int kFailuresToReport = 2;
constexpr Duration kListingPause = std::chrono::seconds(1);

}  // namespace

void Queries::add_requests(std::vector<Request>& requests, Time now) {
  for (const Lack& lack : tracker_.take_lacks()) queue(lack, now);

  // Asked for after the orders that it is to explain, since an audit can go at any time.
  const bool wanted = listed_ == Time{} || !listing_fault_.empty() ||
                      (!unexplained_.empty() && unexplained_.back().read > listed_);
  const Duration pause = unexplained_.empty() ? 10 * kListingPause : kListingPause;
  if (wanted && listing_parts_ == 0 && now - listing_asked_ >= pause) {
    listing_parts_ = 2;
    listing_failed_ = false;
    listing_asked_ = now;
    requests.push_back({Request::Kind::Provider, akash::provider_request(provider_)});
    requests.push_back({Request::Kind::Audits, akash::audits_request(provider_)});
  }

  const int most = failures_ >= kFailuresToReport ? 1 : kQueriesAtOnce;
  while (under_way_ < most && now >= next_try_ && !waiting_.empty() &&
         waiting_.begin()->first <= now && unexplained_.size() < kFarBehind) {
    Request request = std::move(waiting_.extract(waiting_.begin()).mapped());
    if (tracker_.find(request.order) == nullptr) continue;
    ++under_way_;
    requests.push_back(std::move(request));
  }
}

void Queries::queue(const Lack& lack, Time now) {
  const OrderStory* const story = tracker_.find(lack.order);
  if (story == nullptr) return;
  if (waiting_.size() >= kMaxWaitingQueries) waiting_.erase(waiting_.begin());
  if (lack.kind == Lack::Kind::Order) {
    waiting_.emplace(
        now, Request{Request::Kind::Order, akash::order_request(lack.order), 0, lack.order});
    if (failures_ >= kFailuresToReport) note_unread(lack.order, fault_);
  } else if (story->lease) {
    waiting_.emplace(
        now, Request{Request::Kind::Bid, akash::bid_request(lack.order, story->lease->provider), 0,
                     lack.order});
  }
}

void Queries::take(const Reply& reply, const Overcommit& overcommit, Time now) {
  const Request& request = reply.request();
  if (request.kind == Request::Kind::Provider || request.kind == Request::Kind::Audits) {
    return take_listing(reply, now);
  }
  --under_way_;
  const auto fault = attempt([&] {
    if (request.kind == Request::Kind::Order) return take_order(reply, overcommit, now);
    tracker_.read_cards(request.order, akash::parse_bid_answer(reply.body()).cards);
  });
  if (fault) return try_again(request, *fault, now);
  failures_ = 0;
  next_try_ = now;
}

void Queries::take_order(const Reply& reply, const Overcommit& overcommit, Time now) {
  const OrderId& id = reply.request().order;
  akash::Group group = akash::parse_order_answer(reply.body()).group;
  std::optional<Order> order;
  if (group.valid()) order = akash::as_the_hook_gets(group, overcommit);
  const bool unsuited = order && listing_ && !akash::refusals_before_hook(group, *listing_).empty();
  tracker_.read_order(id, std::move(order), unsuited);
  const OrderStory* const story = tracker_.find(id);
  if (story != nullptr && !story->call && !story->our_bid) {
    unexplained_.push_back({id, std::move(group), now});
  }
}

void Queries::try_again(Request request, const Fault& fault, Time now) {
  const bool absent = fault.kind == Fault::Kind::NotFound;
  const bool gives_up = absent && request.tries + 1 >= kTriesToFind;
  if (!absent) {
    fault_ = fault.what();
    next_try_ = now + pause_after(failures_++);
  }
  if (request.kind == Request::Kind::Order && (!absent || gives_up)) {
    if (gives_up) tracker_.read_order(request.order, std::nullopt);
    note_unread(request.order, fault.what());
  }
  if (gives_up) return;
  const Time when = now + pause_after(request.tries++);
  waiting_.emplace(when, std::move(request));
}

void Queries::note_unread(const OrderId& id, const std::string& why) {
  tracker_.explain(id, {not_checked("the RPC node did not give the order: " + why)});
}

void Queries::take_listing(const Reply& reply, Time now) {
  const auto fault = attempt([&] {
    if (reply.request().kind == Request::Kind::Provider) {
      next_listing_.attributes = akash::parse_provider_answer(reply.body());
    } else {
      next_listing_.audits = akash::parse_audits_answer(reply.body());
    }
  });
  if (fault && !std::exchange(listing_failed_, true)) {
    listing_fault_ =
        fault->kind == Fault::Kind::NotFound
            ? fmt::format("chain.provider is no provider on {}: check it, and chain.rpc_url",
                          tracker_.position().network)
            : fmt::format("the RPC node does not give the provider's record: {}", fault->what());
  }
  if (--listing_parts_ > 0) return;
  listed_ = listing_failed_ ? now : listing_asked_;
  if (listing_failed_) return;
  listing_ = std::move(next_listing_);
  next_listing_ = {};
  listing_fault_.clear();
}

void Queries::explain(const policy::ClusterView& view, const policy::Settings& settings, Time now) {
  for (; can_explain(); unexplained_.pop_front()) {
    const Unexplained& order = unexplained_.front();
    const OrderStory* const story = tracker_.find(order.id);
    if (story == nullptr || story->call) continue;
    const bool late = now - story->created > kCallsCome;
    tracker_.explain(order.id, refusals_of(order.group, listing_, view, settings, late));
  }
}

bool Queries::far_behind() const {
  return failures_ == 0 && waiting_.size() > kFarBehind;
}

std::string Queries::problem() const {
  if (failures_ < kFailuresToReport || (waiting_.empty() && under_way_ == 0)) return listing_fault_;
  return fmt::format("the RPC node's queries fail: {}. Outcomes are still followed", fault_);
}

}  // namespace bidgate::chain
