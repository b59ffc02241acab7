#include "bidgate/model/chain.h"

#include <algorithm>
#include <array>

namespace bidgate {

bool has_cause(const std::vector<Cause>& causes, std::string_view code) {
  return std::ranges::count(causes, code, &Cause::code) > 0;
}

const Order* order_in(const OrderStory& story) {
  if (story.order) return &*story.order;
  return story.call ? &story.call->order : nullptr;
}

OrderOutcome outcome_of(const OrderStory& story) {
  if (story.lease && story.lease->ours) return OrderOutcome::Won;
  if (!story.our_bid && !story.call) return OrderOutcome::NotAsked;
  if (!story.our_bid && !story.call->price) return OrderOutcome::Declined;
  if (story.our_bid_closed) return OrderOutcome::Closed;
  if (story.lease) return OrderOutcome::Lost;
  return story.closed ? OrderOutcome::Closed : OrderOutcome::Open;
}

std::string_view name_of(OrderOutcome outcome) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"not_asked", "declined", "open", "won", "lost", "closed"});
  return kNames.at(static_cast<std::size_t>(outcome));
}

}  // namespace bidgate
