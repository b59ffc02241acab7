#include "bidgate/chain/follower.h"

#include "block_feed.h"
#include "lease_queries.h"
#include "queries.h"

namespace bidgate::chain {
namespace {

// While the store cannot be written, the blocks wait on the node and not in memory.
constexpr std::size_t kMaxUnsaved = 10'000;

}  // namespace

struct Follower::State {
  State(Tracker& fed, const std::string& provider, const std::string& network,
        UnsettledLeases unsettled, Time now)
      : tracker(fed),
        leases(provider),
        blocks(fed, leases, network, now),
        queries(fed, provider),
        lease_queries(leases, std::move(unsettled)) {}

  Tracker& tracker;
  LeaseBook leases;
  BlockFeed blocks;
  Queries queries;
  LeaseQueries lease_queries;
};

Follower::Follower(Tracker& tracker, const std::string& provider, const std::string& network,
                   UnsettledLeases unsettled, Time now)
    : state_(std::make_unique<State>(tracker, provider, network, std::move(unsettled), now)) {}

Follower::~Follower() = default;

std::vector<Request> Follower::requests(Time now) {
  auto& [tracker, leases, blocks, queries, lease_queries] = *state_;
  tracker.settle(now, blocks.current(now));
  std::vector<Request> requests;
  blocks.add_requests(requests, queries.far_behind() || tracker.unsaved() > kMaxUnsaved, now);
  if (blocks.usable()) queries.add_requests(requests, now);
  // In a backlog, an answer would be undone by the older events that are still to be read.
  if (const akash::NodeStatus* const node = blocks.node_in_step()) {
    lease_queries.add_request(requests, *node, now);
  }
  return requests;
}

void Follower::take(Reply& reply, const Overcommit& overcommit, Time now) {
  using enum Request::Kind;
  const Request::Kind kind = reply.request().kind;
  if (kind == Status || kind == Block || kind == Header) return state_->blocks.take(reply, now);
  if (kind == Leases || kind == Lease || kind == LeaseHeader)
    return state_->lease_queries.take(reply, now);
  state_->queries.take(reply, overcommit, now);
}

bool Follower::wants_view() const {
  return state_->queries.can_explain();
}

void Follower::explain(const policy::ClusterView& view, const policy::Settings& settings,
                       Time now) {
  state_->queries.explain(view, settings, now);
}

std::optional<OwnLeaseNews> Follower::take_lease_news() {
  OwnLeaseNews news = state_->leases.take_news();
  if (news.leases.empty() && news.blocks.empty()) return std::nullopt;
  news.network = state_->tracker.position().network + '/' + state_->leases.provider();
  return news;
}

Progress Follower::progress(Time now) const {
  const auto& [tracker, leases, blocks, queries, lease_queries] = *state_;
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
          .symptoms = tracker.symptoms(),
          .leases = {leases.running(), lease_queries.problem()}};
}

const std::string& Follower::node_fault() const {
  return state_->blocks.node_fault();
}

const std::optional<akash::ProviderListing>& Follower::listing() const {
  return state_->queries.listing();
}

}  // namespace bidgate::chain
