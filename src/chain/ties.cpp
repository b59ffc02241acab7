// Which order a hook call was about, and what that means for its hold.

#include <algorithm>

#include "bidgate/chain/tracker.h"
#include "story_times.h"

namespace bidgate::chain {
namespace {

using cluster::OnChain;

// Between our clock and the chain's.
constexpr Duration kClockSlack = std::chrono::seconds(30);
// Allows for a node that rounds its blocks' times.
constexpr Duration kWholeSeconds = std::chrono::seconds(1);
// Of the chain's time. A call that has no order by then never will.
constexpr Duration kCallsWait = std::chrono::minutes(10);
constexpr std::size_t kMaxUntiedCalls = 10'000;
// A bid needs about two blocks, so an order that ends sooner is no sign of a fault.
constexpr std::int64_t kBlocksToBid = 3;

bool made_bid(const HookCall& call, const std::optional<Coins>& bid) {
  return bid && call.price == bid->amount && call.order.denom == bid->denom;
}

bool has_shape_of(const HookCall& call, const OrderStory& story) {
  return story.order && akash::is_call_for(call.order, *story.order);
}

Order without_sizes(Order order) {
  for (Service& service : order.services) {
    service.cpu_millis = service.memory_bytes = 0;
    for (Volume& volume : service.volumes) volume.bytes = 0;
  }
  return order;
}

bool came_after(const HookCall& call, const OrderStory& story) {
  return !story.seen_created || call.time >= story.created - kClockSlack;
}

bool came_with(const HookCall& call, const OrderStory& story) {
  return came_after(call, story) && call.time <= story.created + kCallsCome;
}

bool came_in_time(const HookCall& call, const OrderStory& story, std::optional<Time> seen_to_end) {
  const std::optional<Time> end = ended(story);
  return !end || call.time <= std::min(*end + kClockSlack, seen_to_end.value_or(Time::max()));
}

OnChain state_of(const OrderStory& story) {
  if (story.lease && story.lease->ours && !story.lease->ended) return OnChain::Won;
  if (ended(story) || story.our_bid_closed) return OnChain::Ended;
  return story.our_bid ? OnChain::Open : OnChain::Unknown;
}

}  // namespace

void Tracker::called(HookCall call) {
  symptoms_.unexplained.good(call.time);
  symptoms_.unaudited.good(call.time);
  if (call.hold != 0 && awaiting_bid_.size() < kMaxUntiedCalls) {
    awaiting_bid_[call.hold] = {call.time, std::max(tip_, position_.height)};
  }
  offer(std::move(call));
}

std::ranges::subrange<Tracker::Entries::iterator> Tracker::orders_of(const std::string& owner) {
  return {entries_.lower_bound({owner}), entries_.lower_bound({owner + '\0'})};
}

// A tenant who gets no bid often posts the same resources again, with other requirements. An
// unsuited order can still be the one, since the provider goes by an old copy of its record.
std::pair<bool, bool> Tracker::doubt_about(const HookCall& call, const Entry& entry) {
  return {entry.unsuited, call.time > entry.story.created + kClockSlack};
}

void Tracker::offer(HookCall call) {
  if (Entry* const entry = order_for(call, false)) return tie(*entry, std::move(call));
  // Its hold is then left to inference, and its order cannot be said to have had no call.
  if (untied_count_ >= kMaxUntiedCalls) {
    position_.running.back().from = call.time;
    first_live_height_ = INT64_MAX;
    return;
  }
  Calls& calls = untied_[call.order.owner];
  calls.push_back({std::move(call)});
  ++untied_count_;
  calls_changed_ = true;
}

// `widely` allows what only a call that has waited in vain for a new order can be: one from a
// provider that was slow, or that has restarted and prices the open orders again.
Tracker::Entry* Tracker::order_for(const HookCall& call, bool widely) {
  Entry* best = nullptr;
  const auto rank = [&](const Entry& entry) {
    const OrderStory& story = entry.story;
    return std::tuple(!story.our_bid, story.call.has_value(), doubt_about(call, entry),
                      ended(story).has_value(), story.created);
  };
  for (auto& [id, entry] : orders_of(call.order.owner)) {
    const OrderStory& story = entry.story;
    const bool in_time =
        widely
            ? came_after(call, story) && came_in_time(call, story, {}) &&
                  (!story.call || (!story.our_bid && story.call->time < call.time))
            : !story.call && came_with(call, story) && came_in_time(call, story, entry.seen_to_end);
    if (!in_time || (best != nullptr && rank(*best) <= rank(entry))) continue;
    if (story.our_bid && !made_bid(call, story.our_bid)) continue;
    // A price alone says little of a call that came after the bid.
    if (story.order ? has_shape_of(call, story) : story.our_bid && call.time <= entry.bid_time) {
      best = &entry;
    }
  }
  return best;
}

// The last resort, for when the config's overcommit is not the provider's.
Tracker::Entry* Tracker::order_of_any_size_for(const HookCall& call) {
  const Order asked = without_sizes(call.order);
  for (auto& [id, entry] : orders_of(call.order.owner)) {
    const OrderStory& story = entry.story;
    if (story.order && !story.call && !story.our_bid && !entry.unsuited && came_with(call, story) &&
        came_in_time(call, story, entry.seen_to_end) &&
        akash::is_call_for(asked, without_sizes(*story.order))) {
      return &entry;
    }
  }
  return nullptr;
}

void Tracker::find_call_by_shape(Entry& entry) {
  const OrderStory& story = entry.story;
  const auto may_be = [&](const HookCall& call) {
    return came_with(call, story) && came_in_time(call, story, entry.seen_to_end) &&
           has_shape_of(call, story);
  };
  if (const auto calls = untied_.find(story.id.owner); calls != untied_.end()) {
    const auto found = std::ranges::find_if(calls->second, may_be, &Untied::call);
    if (found != calls->second.end()) return tie(entry, take(found));
  }
  for (auto& [id, twin] : orders_of(story.id.owner)) {
    const std::optional<HookCall>& call = twin.story.call;
    if (call && !twin.story.our_bid && doubt_about(*call, entry) < doubt_about(*call, twin) &&
        may_be(*call)) {
      return tie(entry, untie(twin));
    }
  }
}

// Whether a call that no other bid has used is sure to have been in time to make this one.
bool Tracker::has_call_before_bid(const Entry& entry) {
  const OrderStory& story = entry.story;
  const auto suits = [&](const HookCall& call) {
    return call.time <= entry.bid_time && came_after(call, story) &&
           made_bid(call, story.our_bid) && has_shape_of(call, story);
  };
  const auto calls = untied_.find(story.id.owner);
  return (calls != untied_.end() && std::ranges::any_of(calls->second, suits, &Untied::call)) ||
         std::ranges::any_of(orders_of(story.id.owner), [&](const auto& item) {
           const OrderStory& other = item.second.story;
           return other.call && !other.our_bid && suits(*other.call);
         });
}

void Tracker::find_call_by_bid(Entry& entry) {
  const OrderStory& story = entry.story;
  // A later call may be about a twin whose block is still to be read.
  const bool has_early_call = story.call && story.call->time <= entry.bid_time;
  const Time latest = !has_early_call && has_call_before_bid(entry)
                          ? entry.bid_time
                          : position_.block_time + kCallsCome;
  const auto may_be = [&](const HookCall& call) {
    return made_bid(call, story.our_bid) && came_after(call, story) &&
           came_in_time(call, story, {}) && call.time <= latest;
  };
  if (story.call && made_bid(*story.call, story.our_bid) && story.call->time <= latest)
    return tie(entry, *story.call);

  std::vector<Calls::iterator> untied;
  if (const auto calls = untied_.find(story.id.owner); calls != untied_.end()) {
    for (auto call = calls->second.begin(); call != calls->second.end(); ++call) {
      if (may_be(call->call)) untied.push_back(call);
    }
  }
  const auto shaped =
      std::ranges::find_if(untied, [&](auto call) { return has_shape_of(call->call, story); });
  const auto twins = orders_of(story.id.owner);
  const auto twin =
      shaped != untied.end() ? twins.end() : std::ranges::find_if(twins, [&](auto& item) {
        const OrderStory& other = item.second.story;
        return other.call && !other.our_bid && may_be(*other.call) &&
               (!story.order || has_shape_of(*other.call, story));
      });
  const bool all_alike = !untied.empty() && std::ranges::all_of(untied, [&](auto call) {
    return call->call.order == untied[0]->call.order;
  });

  std::optional<HookCall> found;
  if (shaped != untied.end()) {
    found = take(*shaped);
  } else if (twin != twins.end() && story.order) {
    found = untie(twin->second);
  } else if (all_alike && (twin == twins.end() || !entry.unread)) {
    found = take(untied[0]);
  } else if (untied.empty() && twin == twins.end() && was_running(entry) &&
             !std::exchange(entry.bid_unasked, true)) {
    symptoms_.unasked_bids.bad(position_.block_time);
  }
  // The call that it had gave another answer or came too late, and so was about another order.
  std::optional<HookCall> displaced = story.call ? std::optional(untie(entry)) : std::nullopt;
  if (found) tie(entry, std::move(*found));
  if (displaced) offer(std::move(*displaced));
}

void Tracker::search_widely() {
  for (auto owner = untied_.begin(); owner != untied_.end();) {
    Calls& calls = owner->second;
    const bool reading = std::ranges::any_of(orders_of(owner->first),
                                             [](const auto& item) { return item.second.unread; });
    for (auto next = calls.begin(); next != calls.end();) {
      const auto untied = next++;
      const Duration waited = position_.block_time - untied->call.time;
      if (waited >= (reading ? kMemory : kCallsWait)) {
        take(untied);
      } else if (waited >= kClockSlack && !reading &&
                 !std::exchange(untied->searched_widely, true)) {
        Entry* entry = order_for(untied->call, true);
        if (entry == nullptr) entry = order_of_any_size_for(untied->call);
        if (entry != nullptr) tie(*entry, take(untied));
      }
    }
    owner = calls.empty() ? untied_.erase(owner) : std::next(owner);
  }
}

void Tracker::tie(Entry& entry, HookCall call) {
  OrderStory& story = entry.story;
  if (made_bid(call, story.our_bid)) {
    awaiting_bid_.erase(call.hold);
    symptoms_.missing_bids.good(call.time);
    symptoms_.unasked_bids.good(std::max(call.time, position_.block_time));
  }
  if (story.call && story.call->hold != call.hold) entry.told = OnChain::Unknown;
  story.call = std::move(call);
  story.causes.clear();
  touch(entry);
}

HookCall Tracker::untie(Entry& entry) {
  tell(entry, OnChain::Unknown);
  HookCall call = std::exchange(entry.story.call, {}).value_or(HookCall{});
  touch(entry);
  // It was not explained, as it seemed to have reached the hook.
  note_lacks(entry);
  return call;
}

HookCall Tracker::take(Calls::iterator call) {
  HookCall taken = std::move(call->call);
  untied_.at(taken.order.owner).erase(call);
  --untied_count_;
  calls_changed_ = true;
  return taken;
}

void Tracker::tell(Entry& entry, OnChain state) {
  const std::optional<HookCall>& call = entry.story.call;
  if (!call || call->hold == 0 || std::exchange(entry.told, state) == state) return;
  news_.push_back({call->hold, call->time,
                   state == OnChain::Unknown ? OrderNumber{} : entry.story.id.number, state});
}

void Tracker::tell_holds() {
  std::erase_if(to_tell_, [&](const OrderId& id) {
    const auto found = entries_.find(id);
    if (found == entries_.end()) return true;
    Entry& entry = found->second;
    const std::optional<HookCall>& call = entry.story.call;
    if (!call || call->hold == 0) return true;
    const OnChain state = state_of(entry.story);
    if (state == OnChain::Ended && entry.told != state && !entry.story.our_bid) {
      const auto awaited = awaiting_bid_.find(call->hold);
      if (awaited != awaiting_bid_.end() &&
          position_.height - awaited->second.height <= kBlocksToBid) {
        awaiting_bid_.erase(awaited);
      }
      // The call may have been about a twin, whose block is still to be read, or whose bid is on
      // its way.
      if (position_.block_time + kWholeSeconds < call->time) return false;
      const bool in_doubt = std::ranges::any_of(orders_of(id.owner), [&](const auto& item) {
        const OrderStory& other = item.second.story;
        return !(other.call && other.our_bid) && !ended(other) && came_with(*call, other) &&
               (item.second.unread || has_shape_of(*call, other));
      });
      if (in_doubt && position_.block_time - call->time < kCallsCome) return false;
    }
    tell(entry, state);
    return true;
  });
}

}  // namespace bidgate::chain
