#include "status_client.h"

#include <fmt/core.h>

#include <utility>

#include "bidgate/akash/provider_status.h"
#include "bidgate/config/config.h"

namespace bidgate::daemon {
namespace {

constexpr auto kMaxWait = std::chrono::seconds(1);

}  // namespace

// The provider's certificate is self-signed, so it cannot be checked.
StatusClient::StatusClient(Context& context)
    : context_(context),
      remote_(context, "provider_status", {.insecure = true}, akash::kMaxStatusBytes),
      poll_timer_(context.loop()),
      deadline_timer_(context.loop()) {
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
        return [this, requested, status = akash::parse_provider_status(body).status]() mutable {
          finish(std::move(status), requested);
        };
      },
      [this, requested] { finish(std::nullopt, requested); });
}

void StatusClient::finish(std::optional<ProviderStatus> status, Time requested) {
  if (status) {
    std::vector<Resources> deciding;
    for (const Waiter& waiter : waiters_) {
      if (waiter.asked_for && waiter.totals != Resources{}) deciding.push_back(waiter.totals);
    }
    storage_ = status->available_storage_bytes;
    context_.gate().apply(
        cluster::StatusFetched{std::move(*status), requested, std::move(deciding)});
  } else {
    context_.gate().apply(cluster::StatusFailed{});
  }
  publish_storage();
  // An order that came during the fetch may have been listed, and passed for an open bid. It needs
  // another fetch anyway, which will tell.
  answer_waiters(status && !waiters_.empty() && !waiters_.back().asked_for);
  if (ask_again_) ask();
}

void StatusClient::answer_waiters(bool may_wait) {
  for (auto waiter = waiters_.begin(); waiter != waiters_.end() && waiter->asked_for;) {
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
  policy::Sources sources = context_.gate().sources();
  sources.storage_bytes = remote_.as_source(storage_);
  context_.gate().set_sources(std::move(sources));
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
