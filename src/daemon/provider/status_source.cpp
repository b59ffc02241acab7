#include "status_source.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "bidgate/config/config.h"
#include "bidgate/model/hook_time.h"

namespace bidgate::daemon {
namespace {

constexpr auto kMaxWait = std::chrono::seconds(1);

PollRequest status_request(const config::Config& config) {
  PollRequest request =
      provider_request(config, config.provider.status_url, akash::kMaxStatusBytes);
  request.tls.insecure = true;  // The provider's certificate is self-signed.
  return request;
}

Finding check_status(const Polled<akash::StatusReport>& status) {
  if (!status.error().empty()) {
    return Finding::warn(
        "cannot read the provider's status, so lost bids keep their room until holds.ttl. Check "
        "provider.status_url: " +
        status.error());
  }
  return Finding::ok(status.value() ? "the provider answers" : "waiting for the first answer");
}

}  // namespace

StatusSource::StatusSource(Context& context)
    : context_(context),
      retry_timer_(context.loop()),
      deadline_timer_(context.loop()),
      status_(context, source()) {
  context.live_cluster().observe(*this);
}

StatusSource::Status::Source StatusSource::source() {
  return {
      .name = "provider_status",
      .request = status_request,
      .parse =
          [](const Status::Answer& answer) { return akash::parse_provider_status(answer.body); },
      .health = check_status,
      .on_change =
          [this](const Status& status) {
            const akash::StatusReport* last = status.value();
            status.show(&policy::Sources::storage_bytes,
                        last ? &last->status.available_storage_bytes : nullptr);
            const WaitForStatus wait = std::bind_front(&StatusSource::wait_for_status, this);
            context_.set_wait_for_status(status.configured() ? wait : nullptr);
          },
      .on_fetched = [this](Time requested) { fetched(requested); }};
}

void StatusSource::decided(const Decided& decided) {
  if (!status_.configured() || decided.order.owner.empty()) return;
  Time& until = unsure_until_[reservation_totals(decided.order)];
  until = std::max(until, decided.bid.decision.bid ? decided.now : decided.now + kHookTime);
}

void StatusSource::wait_for_status(const Resources& totals, AnswerWaiting answer) {
  waiters_.push_back(
      {totals, std::move(answer), context_.now() + kMaxWait, status_.latest_fetch()});
  if (!deadline_timer_.pending()) time_out_waiters();
  ask();
}

void StatusSource::fetched(Time requested) {
  const bool good = usable();
  std::set<Resources> unsure;
  if (good) {
    std::vector<Resources> deciding;
    for (const Waiter& waiter : waiters_) {
      if (asked_for(waiter) && waiter.totals != Resources{}) deciding.push_back(waiter.totals);
    }
    const ProviderStatus& status = report()->status;
    unsure = in_flux(status.pending, requested);
    context_.live_cluster().apply(cluster::StatusFetched{status, requested, std::move(deciding)});
  } else {
    context_.live_cluster().apply(cluster::StatusFailed{});
  }
  std::erase_if(unsure_until_, [&](const auto& entry) { return entry.second < requested; });
  // An order that came during the fetch may have been listed, and passed for an open bid. It needs
  // another fetch anyway, which will tell.
  answer_waiters(good && !waiters_.empty() && !asked_for(waiters_.back()), unsure);
  if (waiters_.empty()) return;
  retry_timer_.after(kHookTime, [this] {
    if (!waiters_.empty() && !status_.fetching()) ask();
  });
}

// The waiting orders' totals for which the status may list orders that are on their way to the hook
// or from it. Those look like open bids, and would keep lost ones held.
std::set<Resources> StatusSource::in_flux(const std::vector<Resources>& pending,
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

void StatusSource::answer_waiters(bool all_may_wait, const std::set<Resources>& in_flux) {
  for (auto waiter = waiters_.begin(); waiter != waiters_.end() && asked_for(*waiter);) {
    const bool may_wait = all_may_wait || in_flux.contains(waiter->totals);
    waiter = waiter->answer(may_wait) ? waiters_.erase(waiter) : std::next(waiter);
  }
}

// The fetch goes on without them: a slow provider is not one that is down.
void StatusSource::time_out_waiters() {
  const Time now = context_.now();
  while (!waiters_.empty() && waiters_.front().deadline <= now) {
    waiters_.front().answer(false);
    waiters_.pop_front();
  }
  if (waiters_.empty()) return;
  deadline_timer_.after(waiters_.front().deadline - now, [this] { time_out_waiters(); });
}

}  // namespace bidgate::daemon
