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
constexpr Duration kTimeToBid = 3 * kBlockPeriod;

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
    awaiting_bid_[call.hold] = {
        call.time, at_tip_ ? std::optional(std::max(tip_, position_.height)) : std::nullopt};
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
    return note_silence(call.time);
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
    if (has_shape_of(call, story) && (!story.our_bid || can_have_made_bid(call, entry))) {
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

// How far the call is from the time between the order and our bid. A block's time is that of the
// votes for the one before, so a bid can be a block younger than its block says.
Duration Tracker::out_of_time(const HookCall& call, const Entry& entry) const {
  const Time first = entry.story.seen_created ? entry.story.created : Time{};
  const Time last = std::min(entry.bid_time, position_.block_time) + kBlockPeriod;
  return std::max({first - call.time, call.time - last, Duration{}});
}

bool Tracker::can_have_made_bid(const HookCall& call, const Entry& entry) const {
  return made_bid(call, entry.story.our_bid) && out_of_time(call, entry) <= kClockSlack;
}

// Those that can have made the entry's bid, and that no other bid has used.
std::vector<Tracker::Candidate> Tracker::candidates_for_bid(Entry& entry) {
  const OrderStory& story = entry.story;
  std::vector<Candidate> found;
  if (const auto calls = untied_.find(story.id.owner); calls != untied_.end()) {
    for (auto untied = calls->second.begin(); untied != calls->second.end(); ++untied) {
      if (can_have_made_bid(untied->call, entry)) found.push_back({&untied->call, nullptr, untied});
    }
  }
  for (auto& [id, other] : orders_of(story.id.owner)) {
    const std::optional<HookCall>& call = other.story.call;
    if (!call || !can_have_made_bid(*call, entry)) continue;
    if (&other == &entry ||
        (!other.story.our_bid && (!story.order || has_shape_of(*call, story)))) {
      found.push_back({&*call, &other});
    }
  }
  const auto shaped = [&](const Candidate& one) { return has_shape_of(*one.call, story); };
  if (std::ranges::any_of(found, shaped)) std::erase_if(found, std::not_fn(shaped));
  return found;
}

void Tracker::find_call_by_bid(Entry& entry) {
  const OrderStory& story = entry.story;
  const std::vector<Candidate> candidates = candidates_for_bid(entry);
  // Otherwise only the order can tell them apart.
  const bool all_alike = std::ranges::all_of(candidates, [&](const Candidate& one) {
    return has_shape_of(*one.call, story) || one.call->order == candidates[0].call->order;
  });
  std::optional<HookCall> found;
  if (candidates.empty()) {
    if (was_running(entry) && !std::exchange(entry.bid_unasked, true)) {
      symptoms_.unasked_bids.bad(position_.block_time);
    }
  } else if (all_alike) {
    const Candidate best = std::ranges::min(candidates, {}, [&](const Candidate& one) {
      return std::pair(out_of_time(*one.call, entry), one.call->time);
    });
    if (best.tied_to == &entry) return tie(entry, *best.call);
    found = best.tied_to != nullptr ? untie(*best.tied_to) : take(best.untied);
  }
  // The call that it had was about another order.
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
      if (ended(entry.story) <= call->time + kTimeToBid) awaiting_bid_.erase(call->hold);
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
