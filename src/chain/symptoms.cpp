// Counts the calls that should have had a bid by now, and the orders that should have had a call.

#include <algorithm>

#include "bidgate/chain/tracker.h"
#include "story_times.h"

namespace bidgate::chain {
namespace {

// The hook has 10 s. The provider then gives its transaction 30 s.
constexpr std::int64_t kBlocksForCall = 5;
constexpr std::int64_t kBlocksForBid = 10;

}  // namespace

void Tracker::note_overdue(Time now) {
  const auto overdue = [&](const Begun& begun, std::int64_t blocks) {
    return (begun.height && position_.height - *begun.height >= blocks) ||
           (at_tip_ && now - begun.time >= blocks * kBlockPeriod);
  };

  // Behind the tip, a call's height says nothing about how far its bid is.
  while (at_tip_ && !awaiting_bid_.empty() &&
         overdue(awaiting_bid_.begin()->second, kBlocksForBid)) {
    symptoms_.missing_bids.bad(awaiting_bid_.begin()->second.time);
    awaiting_bid_.erase(awaiting_bid_.begin());
  }

  for (; !awaiting_call_.empty(); awaiting_call_.pop_front()) {
    const auto& [id, begun] = awaiting_call_.front();
    if (!overdue(begun, kBlocksForCall)) break;
    const auto found = entries_.find(id);
    if (found == entries_.end()) continue;
    const OrderStory& story = found->second.story;
    if (story.call || story.our_bid || !was_running(found->second)) continue;
    if (story.causes.empty() && now - begun.time < kBlocksForCall * kBlockPeriod) break;
    const auto only = [&](std::string_view code) {
      return !story.causes.empty() &&
             std::ranges::count(story.causes, code, &Cause::code) == std::ssize(story.causes);
    };
    // Dated as calls are, unless it is from a backlog.
    const Time began = std::min(begun.time, story.created + kBlocksForCall * kBlockPeriod);
    if (only(causes::kUnexplained)) symptoms_.unexplained.bad(began);
    if (only(causes::kAuditor)) symptoms_.unaudited.bad(began);
  }
}

}  // namespace bidgate::chain
