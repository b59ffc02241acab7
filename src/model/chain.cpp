#include "bidgate/model/chain.h"

#include <array>

namespace bidgate {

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
