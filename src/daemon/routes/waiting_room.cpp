#include "waiting_room.h"

#include <utility>

namespace bidgate::daemon {
namespace {

// The provider runs 32 hooks at once.
constexpr std::size_t kMaxEarlyOrders = 128;
// Nothing tells us that a client has left, so we have to look.
constexpr Duration kBetweenRounds = std::chrono::milliseconds(10);

}  // namespace

// A dropped request would get a 500, for which the hook runs no fallback.
WaitingRoom::~WaitingRoom() {
  for (const Entry& entry : entries_) entry.waiter.give_up();
}

void WaitingRoom::add(Waiter waiter) {
  if (entries_.size() == kMaxEarlyOrders) return waiter.give_up();
  const LiveCluster& live = context_.live_cluster();
  entries_.push_back({std::move(waiter), live.awaited(), live.cluster().settings()});
  if (!timer_.pending()) timer_.after(kBetweenRounds, [this] { look_round(); });
}

void WaitingRoom::look_round() {
  const LiveCluster& live = context_.live_cluster();
  // One that tries again may come back in.
  for (Entry& entry : std::exchange(entries_, {})) {
    if (entry.waiter.has_left() || context_.now() >= entry.waiter.deadline) {
      entry.waiter.give_up();
    } else if (entry.awaited != live.awaited() || entry.settings != live.cluster().settings()) {
      entry.waiter.try_again();
    } else {
      entries_.push_back(std::move(entry));
    }
  }
  if (!entries_.empty()) timer_.after(kBetweenRounds, [this] { look_round(); });
}

}  // namespace bidgate::daemon
