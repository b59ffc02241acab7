#include "poller.h"

#include <algorithm>
#include <utility>

#include "bidgate/config/url.h"
#include "bidgate/daemon/log.h"
#include "bidgate/model/input_error.h"
#include "bidgate/text/amounts.h"
#include "bidgate/text/base64.h"

namespace bidgate::daemon {
namespace {

using namespace std::chrono_literals;

constexpr Duration kLongestRetry = 2min;

std::string roughly(Duration age) {
  const Duration unit = age < 2min ? Duration(1s) : age < 2h ? Duration(1min) : Duration(1h);
  return text::exact_duration(age - age % unit);
}

}  // namespace

PollRequest web_request(const std::vector<config::Feed>& urls, config::Freshness freshness,
                        Duration timeout, std::size_t max_bytes) {
  PollRequest request{.period = freshness.refresh,
                      .max_age = freshness.max_age,
                      .max_bytes = max_bytes,
                      .max_redirects = 5,
                      .first_retry = 1s,
                      .logs_failures = true,
                      .outlives_urls = true};
  for (const config::Feed& feed : urls) {
    if (feed.url.empty()) continue;
    auto [url, login] = config::split_login(feed.url);
    request.urls.push_back({std::move(url), std::move(login), feed.pointer});
  }
  if (request.urls.empty()) return {};
  // A URL that hangs must leave the next one time to answer before the value expires.
  const Duration share = (request.max_age - request.period) / std::ssize(request.urls);
  request.timeout = std::clamp<Duration>(share, 1s, timeout);
  return request;
}

PollRequest provider_request(const config::Config& config, const std::string& url,
                             std::size_t max_bytes) {
  if (url.empty()) return {};
  const Duration period = config.provider.poll_interval;
  return {.urls = {{url}},
          .period = period,
          .max_age = std::max(config.cluster.max_staleness, 3 * period),
          .timeout = 5s,
          .max_bytes = max_bytes,
          .first_retry = period};
}

Poller::Poller(Context& context, std::string name, Ask ask)
    : context_(context),
      name_(std::move(name)),
      ask_(ask),
      next_fetch_(context.loop()),
      expiry_(context.loop()) {
  context.config_changed.listen([this] { follow_config(); });
  const auto sample = [this](double value) {
    return configured() ? ByLabel{{name_, value}} : ByLabel{};
  };
  context.metrics().gauge(
      "bidgate_source_age_seconds", "Time since the source last gave a good answer.", "source",
      [this, sample] { return sample(std::chrono::duration<double>(age()).count()); });
  context.metrics().counter("bidgate_source_failures_total", "Fetches that gave no good answer.",
                            "source",
                            [this, sample] { return sample(static_cast<double>(failures_)); });
}

Poller::~Poller() {
  if (thread_) thread_->stop();
}

Finding Poller::freshness(Finding::Level if_stale, std::string_view cost) const {
  std::string words = answered_ ? "fetched " + roughly(age()) + " ago" : "not fetched yet";
  if (!error_.empty()) words += "; the last try failed: " + error_;
  if (stale()) return {if_stale, fmt::format("{}: {}", cost, words)};
  return error_.empty() ? Finding::ok(words) : Finding::warn(words);
}

void Poller::follow_config() {
  const PollRequest old = std::exchange(request_, ask_(context_.config()));
  if (request_ == old) return;
  // A source that is off outlives nothing.
  if (request_.urls != old.urls && !(request_.outlives_urls && old.outlives_urls)) {
    forget();
    answered_ = false;
    since_ = context_.now();
    error_.clear();
  }
  retry_ = request_.first_retry;
  publish_until_stale();
  fetch(false);
}

void Poller::fetch_now() {
  // A poll gives way. Any other fetch must end, or a stream of callers would never see an answer.
  wanted_again_ = fetching_ && on_demand_;
  if (!wanted_again_) fetch(true);
}

// Replaces the fetch under way.
void Poller::fetch(bool on_demand) {
  ++latest_fetch_;
  requested_ = context_.now();
  fetching_ = configured();
  on_demand_ = on_demand;
  wanted_again_ = false;
  next_fetch_.cancel();
  if (fetching_) {
    try_url(0, "");
  } else if (thread_) {
    thread_->loop().post([this] { call_.cancel(); });
  }
}

void Poller::try_url(std::size_t index, std::string errors) {
  if (request_.urls.size() > 1) {
    errors += fmt::format("{}URL {}: ", index > 0 ? "; " : "", index + 1);
  }
  auto done = [this, index, earlier = std::move(errors), number = latest_fetch_,
               read = reader(request_.urls[index].pointer)](const net::Fetched& answer) {
    net::Task keep;
    std::string cause = answer.error();
    try {
      if (answer.ok()) keep = read(answer.response.body);
    } catch (const InputError& unreadable) {
      cause = unreadable.what();
    }
    context_.loop().post([this, index, number, keep, so_far = earlier + cause] {
      if (number != latest_fetch_) return;
      if (!keep && index + 1 < request_.urls.size()) return try_url(index + 1, so_far);
      if (keep) keep();
      finish(keep ? "" : so_far);
    });
  };
  if (!thread_) thread_.emplace(name_).start();
  thread_->loop().post(
      [this, request = request_, index, done = std::move(done)] { call(request, index, done); });
}

// On the other thread.
void Poller::call(const PollRequest& request, std::size_t index,
                  const std::function<void(net::Fetched)>& done) {
  const PollRequest::Url& url = request.urls[index];
  try {
    if (!client_) client_.emplace(thread_->loop(), request.tls);
    net::ClientRequest get{.url = net::parse_url(url.url),
                           .timeout = request.timeout,
                           .max_body_bytes = request.max_bytes,
                           .max_redirects = request.max_redirects};
    if (!url.login.empty()) {
      get.headers.add("Authorization", "Basic " + text::base64_encode(url.login));
    }
    call_ = client_->fetch(std::move(get), done);
  } catch (const InputError&) {
    done({net::Failure{net::Failure::Kind::Unreachable, "its URL cannot be used"}});
  }
}

void Poller::finish(std::string errors) {
  fetching_ = false;
  Duration wait = request_.period;
  if (errors.empty()) {
    answered_ = true;
    since_ = context_.now();
    retry_ = request_.first_retry;
  } else {
    ++failures_;
    if (request_.logs_failures && errors != error_) {
      log::warn("{} was not refreshed: {}", name_, errors);
    }
    wait = std::min(wait, retry_);
    retry_ = std::max(std::min(2 * retry_, kLongestRetry), request_.first_retry);
  }
  error_ = std::move(errors);
  next_fetch_.after(requested_ + wait - context_.now(), [this] { fetch(false); });
  publish_until_stale();
  fetched(requested_);
  if (wanted_again_) fetch_now();
}

void Poller::publish_until_stale() {
  expiry_.cancel();
  if (configured() && !stale()) {
    expiry_.after(request_.max_age - age(), [this] { publish_until_stale(); });
  }
  publish();
}

}  // namespace bidgate::daemon
