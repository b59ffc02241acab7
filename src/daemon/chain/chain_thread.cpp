#include "chain_thread.h"

#include "bidgate/chain/look_up.h"
#include "bidgate/policy/price.h"
#include "rpc_node.h"

namespace bidgate::daemon {
namespace {

constexpr Duration kStepPeriod = std::chrono::milliseconds(200);
// With nothing new, the store still has to know until when bidgate was running.
constexpr Duration kSaveAtLeast = std::chrono::seconds(5);
constexpr Duration kOpenAgainAfter = std::chrono::seconds(5);
// Only a disk that hangs lets this many pile up.
constexpr std::size_t kMaxQueuedCalls = 20'000;
constexpr std::size_t kMaxLookUps = 4;

journal::JournalLimits story_limits(const config::Config& config) {
  const config::Journal journal = config.journal.value_or(config::Journal{});
  return {journal.retention, journal.max_size_bytes};
}

}  // namespace

struct ChainThread::Following {
  Following(ChainThread& owner, Time now)
      : chain(owner.config_->chain.value_or(config::Chain{})),
        tracker(chain.provider, owner.position_to_resume(), recall_from(owner), now),
        follower(tracker, chain.provider, chain.network, owner.listeners_.unsettled_leases, now),
        node(owner.thread_.loop(), chain.rpc_url) {
    owner.store_->stories(tracker.position().block_time - chain::Tracker::kMemory,
                          [this](const OrderStory& story) { tracker.resume(story); });
  }
  Following(const Following&) = delete;
  Following& operator=(const Following&) = delete;
  ~Following() {
    for (const auto& done : look_ups) (*done)({}, "the follower has stopped: try again");
  }

  static chain::Tracker::Recall recall_from(const ChainThread& owner) {
    return [&owner](const OrderId& id) -> std::optional<OrderStory> {
      try {
        return owner.store_->find(id);
      } catch (const InputError&) {
        return std::nullopt;  // The next write fails too, and reports it.
      }
    };
  }

  config::Chain chain;
  chain::Tracker tracker;
  chain::Follower follower;
  RpcNode node;
  std::set<std::shared_ptr<ChainView::LookedUp>> look_ups;
};

ChainThread::ChainThread(const Clock& clock, bool standby, Listeners listeners)
    : clock_(clock),
      standby_(standby),
      listeners_(std::move(listeners)),
      in_memory_(journal::StoryStore::for_writing("", story_limits({}))) {
  timer_.every(kStepPeriod, [this] { tick(); });
  thread_.start();
}

ChainThread::~ChainThread() {
  thread_.stop();
  if (following_) save();
}

void ChainThread::configure(std::shared_ptr<const config::Config> config) {
  thread_.loop().post([this, config = std::move(config)] {
    config_ = config;
    in_memory_->set_limits(story_limits(*config_));
    if (file_) file_->set_limits(story_limits(*config_));
    if (!following_ || following_->chain != config_->chain) restart();
  });
}

void ChainThread::set_sources(const policy::Sources& sources) {
  thread_.loop().post([this, akt_usd = sources.akt_usd] { sources_.akt_usd = akt_usd; });
}

void ChainThread::called(HookCall call) {
  const std::lock_guard lock(calls_mutex_);
  if (calls_.size() < kMaxQueuedCalls) calls_.push_back(std::move(call));
}

void ChainThread::note_silence(Time now) {
  thread_.loop().post([this, now] {
    if (following_) following_->tracker.note_silence(now);
  });
}

void ChainThread::explain_with(std::shared_ptr<const ViewCopy> view) {
  thread_.loop().post([this, view = std::move(view)] {
    if (!following_) return;
    take_calls();
    following_->follower.explain(view->view, *view->settings, clock_.now());
  });
}

// A standby's last turn may be months ago, and the main copy has the blocks since.
ChainPosition ChainThread::position_to_resume() const {
  ChainPosition position = store_->position();
  if (standby_ && clock_.now() - position.block_time > chain::Tracker::kMemory) {
    position.network.clear();
  }
  return position;
}

// A file that cannot be used is left alone, and the stories stay in memory until it can.
void ChainThread::keep_in_memory(const InputError& why) {
  store_ = in_memory_;
  store_problem_ = std::string(why.what()) + ". Orders are kept only in memory";
}

// If the file cannot be read, whatever was following goes on.
void ChainThread::follow_into_file() {
  tried_file_ = clock_.now();
  if (!config_->journal) return;
  if (!file_) {
    file_ = journal::StoryStore::for_writing(journal::stories_path(config_->journal->path),
                                             story_limits(*config_));
  }
  try {
    store_ = file_;
    following_ = std::make_unique<Following>(*this, clock_.now());
    store_problem_.clear();
  } catch (const InputError& error) {
    keep_in_memory(error);
  }
}

void ChainThread::restart() {
  if (following_) save();
  following_.reset();
  if (!config_->chain) return;
  follow_into_file();
  if (!following_) following_ = std::make_unique<Following>(*this, clock_.now());
  step();
}

void ChainThread::tick() {
  if (!following_) return;
  if (store_ == in_memory_ && clock_.now() - tried_file_ >= kOpenAgainAfter) follow_into_file();
  step();
  tell_of_leases();
  if (following_->tracker.unsaved() > 0 || clock_.now() - saved_ >= kSaveAtLeast) save();
  report();
}

void ChainThread::take_calls() {
  std::vector<HookCall> calls;
  {
    const std::lock_guard lock(calls_mutex_);
    calls.swap(calls_);
  }
  for (HookCall& call : calls) following_->tracker.called(std::move(call));
}

void ChainThread::step() {
  take_calls();
  for (chain::Request& request : following_->follower.requests(clock_.now())) {
    ++requests_[request.kind];
    following_->node.send(std::move(request), [this](chain::Reply& reply) {
      // First, since a call comes before its bid.
      take_calls();
      following_->follower.take(reply, config_->settings->overcommit, clock_.now());
      step();
    });
  }
  if (following_->tracker.has_news()) report();
}

std::optional<Decimal> ChainThread::usd_per_coin(const std::string& denom) const {
  return policy::usd_per_coin(denom, sources_, config_->settings->pricing);
}

void ChainThread::tell_of_leases() {
  std::optional<OwnLeaseNews> news = following_->follower.take_lease_news();
  if (!news) return;
  for (OwnLease& lease : news->leases) lease.usd_per_coin = usd_per_coin(lease.price.denom);
  listeners_.leases_read(*news);
}

void ChainThread::save() {
  take_calls();
  // First, since the blocks up to the saved position are never read again.
  tell_of_leases();
  saved_ = clock_.now();
  try {
    following_->tracker.save(
        [this](const std::string& denom) { return usd_per_coin(denom); },
        [this](const ChainPosition& position, const std::vector<OrderStory>& stories) {
          store_->write(position, stories, saved_);
        });
    if (store_ != in_memory_) store_problem_.clear();
  } catch (const InputError& error) {
    store_problem_ = error.what();
    if (store_->refused()) keep_in_memory(error);
  }
}

void ChainThread::report() {
  listeners_.report({following_->follower.progress(clock_.now()), store_problem_, store_, requests_,
                     following_->tracker.take_news(), following_->follower.wants_view()});
}

void ChainThread::look_up(const std::string& owner, std::uint64_t dseq, ChainView::LookedUp done) {
  thread_.loop().post(
      [this, owner, dseq, done = std::make_shared<ChainView::LookedUp>(std::move(done))] {
        if (!following_) return (*done)({}, "the chain is not followed");
        if (following_->look_ups.size() >= kMaxLookUps)
          return (*done)({}, "too many look-ups are under way");
        if (std::string fault = following_->follower.node_fault(); !fault.empty()) {
          return (*done)({}, std::move(fault));
        }
        following_->look_ups.insert(done);
        continue_look_up(std::make_shared<chain::LookUp>(owner, dseq, following_->chain.provider,
                                                         following_->follower.listing(),
                                                         config_->settings->overcommit),
                         done);
      });
}

void ChainThread::continue_look_up(const std::shared_ptr<chain::LookUp>& search,
                                   const std::shared_ptr<ChainView::LookedUp>& done) {
  std::optional<chain::Request> request = search->request();
  if (!request) {
    following_->look_ups.erase(done);
    return (*done)(std::move(search->stories), std::move(search->problem));
  }
  ++requests_[request->kind];
  following_->node.send(std::move(*request), [this, search, done](const chain::Reply& reply) {
    search->take(reply);
    continue_look_up(search, done);
  });
}

}  // namespace bidgate::daemon
