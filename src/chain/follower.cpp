#include "bidgate/chain/follower.h"

#include "block_feed.h"
#include "queries.h"

namespace bidgate::chain {
namespace {

// While the store cannot be written, the blocks wait on the node and not in memory.
constexpr std::size_t kMaxUnsaved = 10'000;

}  // namespace

struct Follower::State {
  Tracker& tracker;
  BlockFeed blocks;
  Queries queries;
};

Follower::Follower(Tracker& tracker, const std::string& provider, const std::string& network,
                   Time now)
    : state_(
          std::make_unique<State>(State{tracker, {tracker, network, now}, {tracker, provider}})) {}

Follower::~Follower() = default;

std::vector<Request> Follower::requests(Time now) {
  auto& [tracker, blocks, queries] = *state_;
  tracker.settle(now, blocks.current(now));
  std::vector<Request> requests;
  blocks.add_requests(requests, queries.far_behind() || tracker.unsaved() > kMaxUnsaved, now);
  if (blocks.usable()) queries.add_requests(requests, now);
  return requests;
}

void Follower::take(Reply& reply, const Overcommit& overcommit, Time now) {
  using enum Request::Kind;
  const Request::Kind kind = reply.request().kind;
  if (kind == Status || kind == Block || kind == Header) return state_->blocks.take(reply, now);
  state_->queries.take(reply, overcommit, now);
}

bool Follower::wants_view() const {
  return state_->queries.can_explain();
}

void Follower::explain(const policy::ClusterView& view, const policy::Settings& settings,
                       Time now) {
  state_->queries.explain(view, settings, now);
}

Progress Follower::progress(Time now) const {
  const auto& [tracker, blocks, queries] = *state_;
  const ChainPosition& position = tracker.position();
  const std::string problem = blocks.problem(now);
  return {.current = blocks.current(now),
          .lag = blocks.lag(now),
          .problem = problem.empty() ? queries.problem() : problem,
          .network = position.network,
          .height = position.height,
          .block_time = position.block_time,
          .blocks_missed = position.blocks_missed,
          .events = blocks.events_read(),
          .symptoms = tracker.symptoms()};
}

const std::string& Follower::node_fault() const {
  return state_->blocks.node_fault();
}

const std::optional<akash::ProviderListing>& Follower::listing() const {
  return state_->queries.listing();
}

}  // namespace bidgate::chain
