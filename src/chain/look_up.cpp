#include "bidgate/chain/look_up.h"

#include "attempt.h"

namespace bidgate::chain {
namespace {

constexpr std::size_t kMostLookedUp = 20;

}  // namespace

LookUp::LookUp(std::string owner, std::uint64_t dseq, std::string provider,
               std::optional<akash::ProviderListing> listing, Overcommit overcommit)
    : next_{std::move(owner), {dseq, 1, 1}},
      provider_(std::move(provider)),
      listing_(std::move(listing)),
      overcommit_(overcommit) {}

std::optional<Request> LookUp::request() const {
  if (done_) return std::nullopt;
  if (wants_bid_) return Request{Request::Kind::Bid, akash::bid_request(next_, provider_)};
  return Request{Request::Kind::Order, akash::order_request(next_)};
}

void LookUp::take(const Reply& reply) {
  const bool of_bid = wants_bid_;
  const auto fault = attempt([&] {
    of_bid ? take_bid(akash::parse_bid_answer(reply.body()))
           : take_order(akash::parse_order_answer(reply.body()));
  });
  OrderNumber& number = next_.number;
  if (fault && fault->kind != Fault::Kind::NotFound) {
    if (of_bid) stories.pop_back();
    problem = std::string("the RPC node did not give the order: ") + fault->what();
    done_ = true;
  } else if (of_bid) {
    wants_bid_ = false;
    ++number.oseq;
    done_ = stories.size() >= kMostLookedUp;
  } else if (fault) {
    done_ = number.oseq == 1;
    number = {number.dseq, number.gseq + 1, 1};
  }
}

void LookUp::take_order(const akash::OrderOnChain& order) {
  OrderStory& story = stories.emplace_back(OrderStory{next_});
  if (order.group.valid()) story.order = akash::as_the_hook_gets(order.group, overcommit_);
  if (order.state == akash::OrderOnChain::State::Closed) story.closed = Time{};
  if (order.state == akash::OrderOnChain::State::Leased) story.lease.emplace();
  if (listing_) story.causes = akash::refusals_before_hook(order.group, *listing_);
  for (Cause& cause : story.causes) cause.message += " (by the provider's record of today)";
  story.causes.push_back({std::string(causes::kNotRunning), "",
                          "bidgate has no record of it, so it cannot tell whether it was asked"});
  wants_bid_ = true;
}

void LookUp::take_bid(const akash::BidOnChain& bid) {
  using enum akash::BidOnChain::State;
  OrderStory& story = stories.back();
  story.causes.erase(story.causes.begin(), story.causes.end() - 1);
  story.our_bid = bid.price;
  // The chain closes a bid that won when its lease ends, and keeps no sign of the win on the bid.
  story.our_bid_closed = bid.state == Closed;
  if (bid.state == Won) story.lease = {provider_, true, bid.price};
  if (bid.state == Lost) story.lease.emplace();
}

}  // namespace bidgate::chain
