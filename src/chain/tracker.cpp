// What each event does to a story, and which stories stay in memory.

#include "bidgate/chain/tracker.h"

#include <algorithm>

#include "story_times.h"

namespace bidgate::chain {
namespace {

using EventKind = akash::MarketEvent::Kind;

constexpr std::size_t kMaxStories = 20'000;
constexpr std::size_t kMaxSpans = 100;
constexpr Duration kSweepPeriod = std::chrono::seconds(30);
// A block's time is that of the votes for the one before, so the hook runs this much later.
constexpr Duration kBlockToHook = std::chrono::seconds(15);

bool leaves_card_open(const Order& order) {
  return std::ranges::any_of(order.services, [](const Service& service) {
    return service.gpus > 0 && (service.cards.size() != 1 || service.cards[0].model.empty());
  });
}

bool lacks_cards(const OrderStory& story) {
  return story.order && story.lease && story.lease->cards.empty() && leaves_card_open(*story.order);
}

bool is_explained(const OrderStory& story) {
  return story.call || story.our_bid || !story.causes.empty();
}

const std::string* denom_of(const OrderStory& story) {
  if (story.lease) return &story.lease->price.denom;
  if (story.order) return &story.order->denom;
  return story.our_bid ? &story.our_bid->denom : nullptr;
}

void begin_span(std::vector<ChainPosition::Span>& spans, Time now) {
  if (spans.size() >= kMaxSpans) spans.erase(spans.begin());
  spans.push_back({now, now});
}

Cause not_running() {
  return {std::string(causes::kNotRunning), "",
          "bidgate was not answering then, so it cannot tell whether the provider asked"};
}

Cause unexplained() {
  return {std::string(causes::kUnexplained), "",
          "it passes every check that the provider is known to make, so see the provider's log. "
          "If its attributes or audits have changed, restart it"};
}

}  // namespace

Tracker::Tracker(std::string provider, ChainPosition position, Recall recall, Time now)
    : provider_(std::move(provider)), position_(std::move(position)), recall_(std::move(recall)) {
  begin_span(position_.running, now);
  for (HookCall& call : std::exchange(position_.calls, {})) offer(std::move(call));
}

void Tracker::resume(OrderStory story) {
  Entry resumed{.story = std::move(story)};
  if (ended(resumed.story)) resumed.seen_to_end = *ended(resumed.story) + kBlockToHook;
  note_lacks(resumed);
  if (!worth_keeping(resumed)) return;
  const OrderId id = resumed.story.id;
  entries_.emplace(id, std::move(resumed));
  to_tell_.insert(id);
}

void Tracker::note_silence(Time now) {
  std::vector<ChainPosition::Span>& spans = position_.running;
  // One this short covers no order.
  if (spans.back().to - spans.back().from < kBlockToHook) spans.pop_back();
  begin_span(spans, now);
  first_live_height_.reset();
}

// A process that was frozen finds that time has jumped.
void Tracker::note_running(Time now) {
  if (now - position_.running.back().to > kBlockToHook) note_silence(now);
  position_.running.back().to = now;
}

void Tracker::note_tip(std::int64_t height, Time now) {
  note_running(now);
  tip_ = height;
  if (!first_live_height_ && now - position_.running.back().from < kBlockToHook) {
    first_live_height_ = height + 1;
  }
}

void Tracker::start_at(const std::string& network, std::int64_t height) {
  position_ = {.network = network, .height = height - 1, .running = std::move(position_.running)};
  entries_.clear();
  changed_.clear();
}

void Tracker::skip_to(std::int64_t height) {
  position_.blocks_missed += height - 1 - position_.height;
  position_.height = height - 1;
  // Their ends may be in the gap, so inference must take over.
  for (auto& [id, entry] : entries_) {
    if (entry.told == cluster::OnChain::Open) tell(entry, cluster::OnChain::Unknown);
  }
  awaiting_bid_.clear();
}

void Tracker::read_block(const akash::BlockResults& block, Time block_time, Time now) {
  position_.height = block.height;
  position_.block_time = std::min(block_time, now);
  if (position_.first_block_time == Time{}) position_.first_block_time = position_.block_time;
  note_running(now);
  for (const akash::MarketEvent& event : block.events) {
    if (Entry* const entry = entry_for(event, now)) apply(event, *entry, now);
  }
  if (block.unreadable_events > 0) skip_to(block.height + 1);
}

Tracker::Entry* Tracker::entry_for(const akash::MarketEvent& event, Time now) {
  if (const auto known = entries_.find(event.order); known != entries_.end()) return &known->second;
  const bool is_new = event.kind == EventKind::OrderCreated;
  if (std::optional<OrderStory> stored = is_new ? std::nullopt : recall_(event.order)) {
    return &entries_.emplace(event.order, Entry{std::move(*stored)}).first->second;
  }
  // The end of a lease from before the first block tells nothing.
  if (!is_new && event.kind != EventKind::BidCreated && event.kind != EventKind::LeaseCreated) {
    return nullptr;
  }
  Entry made{{event.order, position_.block_time, is_new}, position_.height};
  Entry& entry = entries_.emplace(event.order, std::move(made)).first->second;
  note_lacks(entry);
  if (is_new) awaiting_call_.push_back({event.order, {now, position_.height}});
  return &entry;
}

void Tracker::apply(const akash::MarketEvent& event, Entry& entry, Time now) {
  OrderStory& story = entry.story;
  const bool ours = event.provider == provider_;
  const Time time = position_.block_time;
  switch (event.kind) {
    case EventKind::OrderCreated:
      break;
    case EventKind::BidCreated:
      if (ours) {
        story.our_bid = event.price;
        story.our_bid_closed = false;
        entry.bid_time = time;
        story.causes.assign(was_running(entry) ? 0 : 1, not_running());
        find_call_by_bid(entry);
      } else {
        ++story.rival_bids;
        if (!story.lowest_rival || event.price < *story.lowest_rival) {
          story.lowest_rival = event.price;
        }
      }
      break;
    case EventKind::BidClosed:
      if (!ours || story.lease) return;
      story.our_bid_closed = true;
      break;
    case EventKind::LeaseCreated:
      story.lease = {event.provider, ours, event.price, time};
      if (lacks_cards(story)) lacks_.push_back({Lack::Kind::WinningBid, story.id});
      break;
    case EventKind::LeaseClosed:
    case EventKind::OrderClosed:
      if (story.lease && !story.lease->ended) story.lease->ended = time;
      if (!story.closed) story.closed = time;
      break;
  }
  if (!entry.seen_to_end && ended(story)) entry.seen_to_end = now;
  touch(entry);
}

void Tracker::note_lacks(Entry& entry) {
  const OrderStory& story = entry.story;
  // A restart can come between reading an order and explaining it.
  entry.unread =
      (!story.order && !has_cause(story.causes, causes::kInvalid)) || !is_explained(story);
  if (entry.unread) {
    lacks_.push_back({Lack::Kind::Order, story.id});
  } else if (lacks_cards(story)) {
    lacks_.push_back({Lack::Kind::WinningBid, story.id});
  }
}

void Tracker::read_order(const OrderId& id, std::optional<Order> order, bool unsuited) {
  const auto found = entries_.find(id);
  if (found == entries_.end()) return;
  Entry& entry = found->second;
  entry.unread = false;
  entry.unsuited = unsuited;
  entry.story.order = std::move(order);
  if (lacks_cards(entry.story)) lacks_.push_back({Lack::Kind::WinningBid, id});
  if (!entry.story.call) entry.story.our_bid ? find_call_by_bid(entry) : find_call_by_shape(entry);
  touch(entry);
}

void Tracker::read_cards(const OrderId& id, std::vector<Card> cards) {
  const auto found = entries_.find(id);
  if (found == entries_.end()) return;
  if (std::optional<ChainLease>& lease = found->second.story.lease) lease->cards = std::move(cards);
  touch(found->second);
}

void Tracker::explain(const OrderId& id, std::vector<Cause> refusals) {
  const auto found = entries_.find(id);
  if (found == entries_.end()) return;
  OrderStory& story = found->second.story;
  if (story.call || story.our_bid) return;
  if (!was_running(found->second) &&
      (refusals.empty() || (story.order && refusals[0].code == causes::kNotChecked))) {
    refusals = {not_running()};
  }
  story.causes = refusals.empty() ? std::vector{unexplained()} : std::move(refusals);
  touch(found->second);
}

bool Tracker::was_running(const Entry& entry) const {
  const OrderStory& story = entry.story;
  if (!story.seen_created) return false;
  // A node that was behind gives old blocks as new ones.
  if (first_live_height_ && entry.height >= *first_live_height_ &&
      story.created + kBlockToHook >= position_.running.back().from) {
    return true;
  }
  return std::ranges::any_of(position_.running, [&](const ChainPosition::Span& span) {
    return span.from <= story.created &&
           (&span == &position_.running.back() || story.created + kBlockToHook <= span.to);
  });
}

void Tracker::settle(Time now, bool at_tip) {
  note_running(now);
  at_tip_ = at_tip;
  tell_holds();
  note_overdue(now);
  if (position_.block_time - swept_ < kSweepPeriod && entries_.size() <= sweep_above_) return;
  swept_ = position_.block_time;
  search_widely();
  tell_holds();
  forget_the_old();
  sweep_above_ = std::max(kMaxStories, entries_.size() * 5 / 4);
}

bool Tracker::worth_keeping(const Entry& entry) const {
  const OrderStory& story = entry.story;
  const std::optional<Time> end = ended(story);
  // In a backlog, minutes of blocks go by while one query is answered.
  const bool whole = !entry.unread && is_explained(story) && !lacks_cards(story);
  if (end && whole) return position_.block_time - *end < kCallsCome;
  return position_.block_time - story.created < kMemory;
}

void Tracker::forget_the_old() {
  // Past the limit, the oldest go until there is room for many more.
  Time too_old = Time::min();
  if (entries_.size() > kMaxStories) {
    std::vector<Time> times;
    times.reserve(entries_.size());
    for (const auto& [id, entry] : entries_) times.push_back(entry.story.created);
    const auto cut = times.end() - kMaxStories * 3 / 4;
    std::ranges::nth_element(times, cut);
    too_old = *cut;
  }
  std::erase_if(entries_, [&](const auto& item) {
    const auto& [id, entry] = item;
    return (entry.story.created < too_old || !worth_keeping(entry)) && !changed_.contains(id);
  });
}

void Tracker::touch(const Entry& entry) {
  changed_.insert(entry.story.id);
  if (entry.story.call) to_tell_.insert(entry.story.id);
}

void Tracker::save(const UsdPerCoin& usd_per_coin, const Write& write) {
  std::vector<OrderStory> stories;
  stories.reserve(changed_.size());
  for (const OrderId& id : changed_) {
    OrderStory& story = entries_.at(id).story;
    const std::string* const denom = denom_of(story);
    if (denom != nullptr && !story.usd_per_coin) story.usd_per_coin = usd_per_coin(*denom);
    stories.push_back(story);
  }
  ChainPosition position = position_;
  for (const auto& [owner, calls] : untied_) {
    for (const Untied& untied : calls) position.calls.push_back(untied.call);
  }
  write(position, stories);
  changed_.clear();
  calls_changed_ = false;
}

const OrderStory* Tracker::find(const OrderId& id) const {
  const auto found = entries_.find(id);
  return found == entries_.end() ? nullptr : &found->second.story;
}

}  // namespace bidgate::chain
