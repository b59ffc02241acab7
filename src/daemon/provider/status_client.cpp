#include "status_client.h"

#include <fmt/core.h>

#include <utility>

#include "bidgate/config/config.h"

namespace bidgate::daemon {
namespace {

constexpr auto kMaxWait = std::chrono::seconds(1);
// Time for a hook to start and reach us, or to exit and have its order dropped.
constexpr auto kHookTime = std::chrono::milliseconds(100);

}  // namespace

// The provider's certificate is self-signed, so it cannot be checked.
StatusClient::StatusClient(Context& context)
    : context_(context),
      remote_(context, "provider_status", {.insecure = true}, akash::kMaxStatusBytes),
      retry_timer_(context.loop()),
      poll_timer_(context.loop()),
      deadline_timer_(context.loop()) {
  context.live_cluster().observe(*this);
  context.health().add("provider_status", [this] { return health(); });
  context.on_config([this](const config::Config&) { configure(); });
  configure();
}

void StatusClient::configure() {
  if (remote_.point_at(context_.config().provider.status_url)) storage_.reset();
  StatusRefresher refresher;
  if (remote_.configured()) {
    refresher = [this](const Resources& totals, AnswerWaiting answer) {
      wait_for_status(totals, std::move(answer));
    };
  }
  context_.set_status_refresher(std::move(refresher));
  poll_timer_.every(context_.config().provider.poll_interval, [this] { poll(); });
  poll();
}

void StatusClient::poll() {
  publish_storage();  // It may have aged.
  if (remote_.configured() && !remote_.busy()) fetch(false);
}

void StatusClient::ask() {
  if (!remote_.configured()) return;
  // A poll gives way. Any other fetch must end, or a stream of orders would never see a status.
  if (remote_.busy() && on_demand_) {
    ask_again_ = true;
  } else {
    fetch(true);
  }
}

void StatusClient::decided(const Decided& decided) {
  if (!remote_.configured() || decided.order.owner.empty()) return;
  Time& until = unsure_until_[reservation_totals(decided.order)];
  until = std::max(until, decided.bid.decision.bid ? decided.now : decided.now + kHookTime);
}

void StatusClient::wait_for_status(const Resources& totals, AnswerWaiting answer) {
  waiters_.push_back({totals, std::move(answer), context_.now() + kMaxWait});
  if (!deadline_timer_.pending()) time_out_waiters();
  ask();
}

void StatusClient::fetch(bool on_demand) {
  on_demand_ = on_demand;
  ask_again_ = false;
  for (Waiter& waiter : waiters_) waiter.asked_for = true;
  const Time requested = context_.now();
  remote_.fetch(
      [this, requested](const std::string& body) -> net::Task {
        return [this, requested, report = akash::parse_provider_status(body)]() mutable {
          nodes_ = std::move(report.nodes);
          finish(std::move(report.status), requested);
        };
      },
      [this, requested] { finish(std::nullopt, requested); });
}

void StatusClient::finish(std::optional<ProviderStatus> status, Time requested) {
  std::set<Resources> unsure;
  if (status) {
    std::vector<Resources> deciding;
    for (const Waiter& waiter : waiters_) {
      if (waiter.asked_for && waiter.totals != Resources{}) deciding.push_back(waiter.totals);
    }
    unsure = in_flux(status->pending, requested);
    storage_ = status->available_storage_bytes;
    context_.live_cluster().apply(
        cluster::StatusFetched{std::move(*status), requested, std::move(deciding)});
  } else {
    context_.live_cluster().apply(cluster::StatusFailed{});
  }
  std::erase_if(unsure_until_, [&](const auto& entry) { return entry.second < requested; });
  publish_storage();
  // An order that came during the fetch may have been listed, and passed for an open bid. It needs
  // another fetch anyway, which will tell.
  answer_waiters(status && !waiters_.empty() && !waiters_.back().asked_for, unsure);
  if (ask_again_) {
    ask();
  } else if (!waiters_.empty()) {
    retry_timer_.after(kHookTime, [this] {
      if (!waiters_.empty()) ask();
    });
  }
}

// The waiting orders' totals for which the status may list orders that are on their way to the hook
// or from it. Those look like open bids, and would keep lost ones held.
std::set<Resources> StatusClient::in_flux(const std::vector<Resources>& pending,
                                          Time requested) const {
  std::map<Resources, std::int64_t> unexplained;
  std::set<Resources> held;
  for (const Waiter& waiter : waiters_) --unexplained[waiter.totals];
  if (unexplained.empty()) return {};
  for (const Resources& totals : pending) {
    if (unexplained.contains(totals)) ++unexplained[totals];
  }
  for (const Resources& totals : context_.live_cluster().cluster().reservations()) {
    if (!unexplained.contains(totals)) continue;
    --unexplained[totals];
    held.insert(totals);
  }
  std::erase_if(held, [&](const Resources& totals) {
    const auto until = unsure_until_.find(totals);
    return unexplained[totals] <= 0 && (until == unsure_until_.end() || until->second < requested);
  });
  return held;
}

void StatusClient::answer_waiters(bool all_may_wait, const std::set<Resources>& in_flux) {
  for (auto waiter = waiters_.begin(); waiter != waiters_.end() && waiter->asked_for;) {
    const bool may_wait = all_may_wait || in_flux.contains(waiter->totals);
    waiter = waiter->answer(may_wait) ? waiters_.erase(waiter) : std::next(waiter);
  }
}

// The fetch goes on without them: a slow provider is not one that is down.
void StatusClient::time_out_waiters() {
  const Time now = context_.now();
  while (!waiters_.empty() && waiters_.front().deadline <= now) {
    waiters_.front().answer(false);
    waiters_.pop_front();
  }
  if (waiters_.empty()) return;
  deadline_timer_.after(waiters_.front().deadline - now, [this] { time_out_waiters(); });
}

void StatusClient::publish_storage() {
  policy::Sources sources = context_.live_cluster().sources();
  sources.storage_bytes = remote_.as_source(storage_);
  context_.live_cluster().set_sources(std::move(sources));
}

Finding StatusClient::health() const {
  if (!remote_.configured()) return Finding::off();
  if (!remote_.error().empty()) {
    return Finding::warn(
        fmt::format("cannot read the provider's status, so lost bids keep their room until "
                    "holds.ttl. Check provider.status_url: {}",
                    remote_.error()));
  }
  return Finding::ok(storage_ ? "the provider answers" : "waiting for the first answer");
}

}  // namespace bidgate::daemon
