#include "block_feed.h"

#include <fmt/core.h>

#include "story_times.h"

namespace bidgate::chain {
namespace {

using namespace std::chrono_literals;

constexpr Duration kStatusPeriod = 1s;
constexpr Duration kStatusLasts = 15s;
constexpr Duration kBehind = 1min;
constexpr Duration kLossIsShown = 1h;
// The bids that are open at a first start are this recent.
constexpr std::int64_t kFirstBlocks = 100;
constexpr std::int64_t kBlocksAtOnce = 3;
constexpr std::int64_t kNearTheTip = 2;
// One address can stand for several nodes, of which only some lack a block.
constexpr int kTriesBeforeGap = 3;

std::string age_in_words(Duration age) {
  if (age < 2min) return fmt::format("{} s", age / 1s);
  return age < 2h ? fmt::format("{} minutes", age / 1min) : fmt::format("{} hours", age / 1h);
}

}  // namespace

void BlockFeed::add_requests(std::vector<Request>& requests, bool wait, Time now) {
  if (!status_asked_ && now >= next_status_) {
    status_asked_ = true;
    next_status_ = now + kStatusPeriod;
    requests.push_back({Request::Kind::Status, akash::status_request()});
  }
  if (!node_ || !usable() || wait || now < next_try_) return;
  const std::int64_t first = tracker_.position().height + 1;
  const std::int64_t last = first + (failures_ > 0 ? 1 : kBlocksAtOnce) - 1;
  for (std::int64_t height = first; height <= std::min(last, node_->latest_height); ++height) {
    Ahead& ahead = ahead_[height];
    if (height == node_->latest_height) ahead.time = node_->latest_time;
    if (ahead.asked || (ahead.block && ahead.time)) continue;
    ahead.asked = true;
    requests.push_back(
        ahead.block ? Request{Request::Kind::Header, akash::header_request(height), height}
                    : Request{Request::Kind::Block, akash::block_results_request(height), height});
  }
}

void BlockFeed::take(Reply& reply, Time now) {
  const Request& request = reply.request();
  if (request.kind == Request::Kind::Status) return take_status(reply, now);
  const auto ahead = ahead_.find(request.height);
  if (ahead == ahead_.end()) return;
  ahead->second.asked = false;
  request.kind == Request::Kind::Block ? take_block(reply, now) : take_header(reply);
  hand_over(now);
}

void BlockFeed::take_status(const Reply& reply, Time now) {
  status_asked_ = false;
  akash::NodeStatus node;
  if (const auto fault = attempt([&] { node = akash::parse_node_status(reply.body()); })) {
    node_fault_ = fmt::format("the RPC node gives no status: {}", fault->what());
    return;
  }
  answered_ = now;
  const ChainPosition& position = tracker_.position();
  const std::string& ours = network_.empty() ? position.network : network_;
  if (!ours.empty() && node.network != ours) {
    node_fault_ = fmt::format(
        "the RPC node is on another network, {0}, and not on {1}. Correct chain.rpc_url, or to "
        "follow that one, set chain.network to {0}",
        node.network, ours);
    ahead_.clear();
    return;
  }
  if (node.catching_up) {
    node_fault_ = fmt::format("the RPC node is catching up, and is {} behind",
                              age_in_words(std::max(now - node.latest_time, Duration{})));
    return;
  }
  if (position.network != node.network) {
    tracker_.start_at(node.network, std::max({node.latest_height - kFirstBlocks + 1,
                                              node.earliest_height, std::int64_t{1}}));
  }
  tracker_.note_tip(node.latest_height, now);
  node_fault_.clear();
  node_ = std::move(node);
}

void BlockFeed::take_block(Reply& reply, Time now) {
  const std::int64_t height = reply.request().height;
  const auto fault = attempt([&] {
    akash::BlockResults block = reply.block();
    if (block.height != height) throw InputError("it is of another block");
    Ahead& ahead = ahead_.at(height);
    if (block.events.empty() && !ahead.time) estimate_time(height);
    ahead.block = std::move(block);
  });
  if (!fault) return;
  next_try_ = std::max(next_try_, now + pause_after(failures_));
  if (height == tracker_.position().height + 1) failed_at(height, *fault, now);
}

// A time is not worth holding outcomes up for.
void BlockFeed::take_header(const Reply& reply) {
  std::optional<Time>& time = ahead_.at(reply.request().height).time;
  if (attempt([&] { time = akash::parse_block_time(reply.body()); })) {
    estimate_time(reply.request().height);
  }
}

void BlockFeed::estimate_time(std::int64_t height) {
  Ahead& ahead = ahead_.at(height);
  ahead.time = estimated_time(height);
  ahead.time_is_estimate = true;
}

// Between the last block that was read and the node's latest, which are both known.
Time BlockFeed::estimated_time(std::int64_t height) const {
  const ChainPosition& read = tracker_.position();
  if (!node_ || node_->latest_height <= read.height) return read.block_time;
  const Duration period = read.block_time == Time{} ? kBlockPeriod
                                                    : (node_->latest_time - read.block_time) /
                                                          (node_->latest_height - read.height);
  return node_->latest_time - period * (node_->latest_height - height);
}

void BlockFeed::failed_at(std::int64_t height, const Fault& fault, Time now) {
  ++failures_;
  const bool at_the_tip = !node_ || node_->latest_height - height <= kNearTheTip;
  const bool lacks_it =
      fault.kind == Fault::Kind::Pruned || (fault.kind == Fault::Kind::NotRun && !at_the_tip);
  if (node_ && lacks_it && (skipping_ || failures_ >= kTriesBeforeGap)) {
    const std::int64_t lowest = std::max(fault.lowest_height, node_->earliest_height);
    const std::int64_t next = std::max(std::min(lowest, node_->latest_height), height + 1);
    tracker_.skip_to(next);
    leases_.note_gap(now);
    ahead_.erase(ahead_.begin(), ahead_.lower_bound(next));
    last_gap_ = next_try_ = now;
    skipping_ = true;
  } else if (fault.kind != Fault::Kind::NotYet && fault.kind != Fault::Kind::NotRun && !lacks_it) {
    block_fault_ = fmt::format("the RPC node does not give block {}: {}", height, fault.what());
  }
}

void BlockFeed::hand_over(Time now) {
  for (auto next = ahead_.begin(); next != ahead_.end(); next = ahead_.erase(next)) {
    const auto& [asked, block, time, time_is_estimate] = next->second;
    if (next->first != tracker_.position().height + 1 || !block || !time) return;
    tracker_.read_block(*block, *time, now);
    leases_.read_block(*block, time_is_estimate ? std::nullopt : time, now);
    events_read_ += std::ssize(block->events);
    if (block->unreadable_events > 0) last_unreadable_ = now;
    readable_since_ = block->unreadable_events == 0 && (readable_since_ || !block->events.empty());
    block_fault_.clear();
    failures_ = 0;
    skipping_ = false;
  }
}

const akash::NodeStatus* BlockFeed::node_in_step() const {
  if (!node_ || !usable()) return nullptr;
  const std::int64_t to_read = node_->latest_height - tracker_.position().height;
  return to_read >= 0 && to_read <= kNearTheTip ? &*node_ : nullptr;
}

bool BlockFeed::at_tip(Time now) const {
  return node_ && lag(now).empty();
}

// The market is busy, so a minute with none shows that they were strays.
bool BlockFeed::misreading(Time now) const {
  return last_unreadable_ && (!readable_since_ || now - *last_unreadable_ < kBehind);
}

std::string BlockFeed::lag(Time now) const {
  if (!node_fault_.empty()) return node_fault_;
  if (now - answered_ > kStatusLasts) return "the RPC node does not answer";
  if (!node_) return "the RPC node has yet to answer";
  if (!block_fault_.empty()) return block_fault_;
  if (now - node_->latest_time > kBehind) {
    return fmt::format("the RPC node is behind: its latest block is {} old",
                       age_in_words(now - node_->latest_time));
  }
  const std::int64_t to_read = node_->latest_height - tracker_.position().height;
  return to_read > kNearTheTip ? fmt::format("bidgate has {} blocks still to read", to_read) : "";
}

std::string BlockFeed::problem(Time now) const {
  // A first answer, and a short backlog, are only moments away.
  const bool passing =
      node_fault_.empty() && block_fault_.empty() && now - answered_ <= kStatusLasts &&
      (!node_ || (now - node_->latest_time <= kBehind &&
                  node_->latest_height - tracker_.position().height <= kFirstBlocks));
  if (!passing) return lag(now);
  if (misreading(now)) {
    return "the chain has market events of a version that this bidgate does not know: upgrade it";
  }
  if (last_gap_ && now - *last_gap_ < kLossIsShown) {
    return fmt::format(
        "there is a gap: the RPC node had pruned {} blocks before they were read, so their orders "
        "are unknown",
        tracker_.position().blocks_missed);
  }
  return "";
}

}  // namespace bidgate::chain
