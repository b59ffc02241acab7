#include "lease_queries.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace bidgate::chain {
namespace {

constexpr Duration kBetweenLeaseRequests = std::chrono::milliseconds(100);
constexpr Duration kFirstBackoff = std::chrono::milliseconds(250);
constexpr int kMostDoublings = 8;
constexpr int kTriesOfALeaseRequest = 3;
constexpr std::int64_t kMostBlocksAhead = 100;
// A million running leases. Only a broken node has more.
constexpr int kMaxCensusPages = 10'000;

// The chain keys a lease by its owner as the tenant spelled it, and an address has two spellings.
OrderId in_capitals(OrderId id) {
  std::ranges::transform(id.owner, id.owner.begin(), [](unsigned char letter) {
    return static_cast<char>(std::toupper(letter));
  });
  return id;
}

Fault stale_answer() {
  return {Fault::Kind::NotYet, "its answers are older than its blocks"};
}

}  // namespace

void LeaseQueries::Backoff::note(const std::optional<Fault>& outcome, Time now) {
  if (!outcome) {
    *this = {};
    return;
  }
  fault = outcome->what();
  until = now + kFirstBackoff * (1 << std::min(failures++, kMostDoublings));
}

void LeaseQueries::add_request(std::vector<Request>& requests, const akash::NodeStatus& node,
                               Time now) {
  if (under_way_ || now < next_request_) return;
  if (!first_height_) first_height_ = node.latest_height;
  latest_height_ = node.latest_height;
  std::optional<Request> request = page_request(now);
  if (!request) request = look_up_request(now);
  if (!request) request = header_request(node, now);
  if (!request) return;
  under_way_ = true;
  requests.push_back(std::move(*request));
}

void LeaseQueries::take(const Reply& reply, Time now) {
  under_way_ = false;
  next_request_ = now + kBetweenLeaseRequests;
  const Request::Kind kind = reply.request().kind;
  if (kind == Request::Kind::Lease) return take_look_up(reply, now);
  kind == Request::Kind::Leases ? take_page(reply, now) : take_header(reply, now);
}

// A block's results are saved before its state is, and one address can stand for several nodes.
void LeaseQueries::require_fresh(const akash::LeasesAnswer& answer) const {
  if (answer.height != 0 &&
      answer.height < std::max(first_height_.value_or(0), book_.last_change())) {
    throw stale_answer();
  }
  // An answer does not name its network, and a provider can have one address on several.
  if (answer.height > latest_height_ + kMostBlocksAhead) {
    throw Fault(Fault::Kind::Other, "its answers are far ahead of its blocks");
  }
}

// They take turns, so that one that always fails holds up no other.
std::optional<Request> LeaseQueries::look_up_request(Time now) {
  const std::set<OrderId>& in_doubt = book_.in_doubt();
  if (in_doubt.empty()) {
    look_ups_ = {};
    times_not_found_.clear();
  }
  if (in_doubt.empty() || now < look_ups_.until) return std::nullopt;
  const auto next = in_doubt.upper_bound(last_looked_up_);
  const OrderId& id = last_looked_up_ = next == in_doubt.end() ? *in_doubt.begin() : *next;
  const auto missed = times_not_found_.find(id);
  const int tries = missed == times_not_found_.end() ? 0 : missed->second;
  const OrderId spelled = tries == kTriesOfALeaseRequest ? in_capitals(id) : id;
  return Request{Request::Kind::Lease, akash::lease_request(spelled, book_.provider()), 0, id,
                 tries};
}

void LeaseQueries::take_look_up(const Reply& reply, Time now) {
  const Request& request = reply.request();
  const auto fault = attempt([&] {
    const akash::LeasesAnswer answer = akash::parse_lease_answer(reply.body(), book_.provider());
    if (answer.leases.front().id != request.order) throw InputError("it is of another lease");
    require_fresh(answer);
    book_.read_lease(answer.leases.front());
    if (book_.in_doubt().contains(request.order)) throw stale_answer();
  });
  if (fault && fault->kind != Fault::Kind::NotFound) return look_ups_.note(fault, now);
  look_ups_ = {};
  times_not_found_.erase(request.order);
  if (!fault) return;
  if (request.tries == kTriesOfALeaseRequest) return book_.forget(request.order);
  times_not_found_[request.order] = request.tries + 1;
  look_ups_.until = now + pause_after(request.tries);
}

std::optional<Request> LeaseQueries::page_request(Time now) {
  if (now < pages_.until) return std::nullopt;
  // One that is stuck makes way for the next, since the node may no longer take its key.
  if (book_.census_is_due(now) && (!census_ || pages_.failures > 0)) {
    book_.begin_census(now);
    census_ = Census{};
  }
  if (!census_) return std::nullopt;
  return Request{Request::Kind::Leases, akash::leases_request(census_->state, census_->key)};
}

void LeaseQueries::take_page(const Reply& reply, Time now) {
  if (!census_) return;
  const auto fault = attempt([&] {
    akash::LeasesAnswer page = akash::parse_leases_answer(reply.body(), book_.provider());
    require_fresh(page);
    for (const OwnLease& lease : page.leases) book_.read_lease(lease);
    turn_page(*census_, std::move(page.next_key));
  });
  pages_.note(fault, now);
}

void LeaseQueries::turn_page(Census& census, std::string next_key) {
  if (!next_key.empty()) {
    if (next_key == census.key || census.pages >= kMaxCensusPages) {
      throw InputError("its pages never end");
    }
    census = {census.state, std::move(next_key), census.pages + 1};
  } else if (census.state == akash::RunningState::Active) {
    census = {akash::RunningState::Reclaiming};
  } else {
    try {
      book_.end_census(unsettled_());
    } catch (const InputError& error) {
      throw Fault(Fault::Kind::Other, error.what());
    }
    census_.reset();
  }
}

std::optional<Request> LeaseQueries::header_request(const akash::NodeStatus& node, Time now) {
  std::optional<BlockTime> earliest;
  if (node.earliest_time > Time{} && node.earliest_time <= now) {
    earliest = {node.earliest_height, node.earliest_time};
  }
  const std::set<LeaseBook::Untimed>& untimed = book_.untimed();
  while (!untimed.empty() && untimed.begin()->first < node.earliest_height) {
    book_.read_time(LeaseBook::Untimed(*untimed.begin()), earliest);
  }
  if (untimed.empty() || now < headers_.until) return std::nullopt;
  const auto& [height, id] = *untimed.begin();
  return Request{Request::Kind::LeaseHeader, akash::header_request(height), height, id};
}

// A time can be estimated, so its lack is no problem to report.
void LeaseQueries::take_header(const Reply& reply, Time now) {
  const Request& request = reply.request();
  std::optional<BlockTime> block;
  auto fault = attempt(
      [&] { block = {request.height, std::min(akash::parse_block_time(reply.body()), now)}; });
  if (fault && fault->kind == Fault::Kind::Pruned) fault.reset();
  headers_.note(fault, now);
  if (headers_.failures % kTriesOfALeaseRequest == 0) {
    book_.read_time({request.height, request.order}, block);
  }
}

std::string LeaseQueries::problem() const {
  if (pages_.failures >= kTriesOfALeaseRequest) {
    return fmt::format("the running leases cannot be listed: {}", pages_.fault);
  }
  if (look_ups_.failures >= kTriesOfALeaseRequest) {
    return fmt::format("the RPC node does not say what closed leases paid: {}", look_ups_.fault);
  }
  return "";
}

}  // namespace bidgate::chain
