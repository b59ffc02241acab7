#include "refreshed_source.h"

#include <algorithm>

#include "bidgate/config/url.h"
#include "bidgate/daemon/log.h"
#include "bidgate/text/amounts.h"
#include "bidgate/text/base64.h"

namespace bidgate::daemon {
namespace {

using namespace std::chrono_literals;

constexpr int kMaxRedirects = 5;
constexpr Duration kFirstRetry = 1s;
constexpr Duration kLongestRetry = 2min;

std::string roughly(Duration age) {
  const Duration unit = age < 2min ? Duration(1s) : age < 2h ? Duration(1min) : Duration(1h);
  return text::exact_duration(age - age % unit);
}

}  // namespace

RefreshedSource::RefreshedSource(Context& context, std::string name, Mark mark)
    : context_(context),
      name_(std::move(name)),
      mark_(std::move(mark)),
      fetcher_(context.loop(), name_),
      next_fetch_(context.loop()),
      expiry_(context.loop()) {
  add_source_metrics(context.metrics(), name_,
                     [this] { return SourceMetrics{configured(), age(), failures_}; });
}

void RefreshedSource::follow(Plan plan) {
  if (!configured()) {
    started_ = context_.now();
    fetched_.reset();
    error_.clear();
  }
  plan_ = std::move(plan);
  fetcher_.cancel();
  next_fetch_.cancel();
  retry_after_ = kFirstRetry;
  publish();
  if (configured()) fetch(0, "");
}

bool RefreshedSource::stale() const {
  return configured() && (!fetched_ || age() >= plan_.freshness.max_age);
}

std::string RefreshedSource::status() const {
  const std::string when = fetched_ ? "fetched " + roughly(age()) + " ago" : "not fetched yet";
  return error_.empty() ? when : when + "; the last try failed: " + error_;
}

void RefreshedSource::fetch(std::size_t index, const std::string& errors) {
  // A URL that hangs must leave the next one time to answer before the value expires.
  const auto [refresh, max_age] = plan_.freshness;
  const Duration share = (max_age - refresh) / std::ssize(plan_.urls);
  net::ClientRequest request{.timeout = std::clamp<Duration>(share, 1s, plan_.timeout),
                             .max_body_bytes = plan_.max_bytes,
                             .max_redirects = kMaxRedirects};
  const auto [url, login] = config::split_login(plan_.urls[index]);
  if (!login.empty()) request.headers.add("Authorization", "Basic " + text::base64_encode(login));
  fetcher_.fetch(
      url, std::move(request),
      [this, index, read = plan_.read,
       sources = context_.live_cluster().sources()](const std::string& body) -> net::Task {
        return [this, store = read(index, body, sources)] { succeed(store); };
      },
      [this, index, errors](const std::string& cause) { fail(index, errors, cause); });
}

void RefreshedSource::succeed(const Store& store) {
  fetched_ = context_.now();
  error_.clear();
  retry_after_ = kFirstRetry;
  publish(store);
  next_fetch_.after(plan_.freshness.refresh, [this] { fetch(0, ""); });
}

void RefreshedSource::fail(std::size_t index, std::string errors, std::string_view cause) {
  if (plan_.urls.size() > 1) errors += fmt::format("{}URL {}: ", index > 0 ? "; " : "", index + 1);
  errors += cause;
  if (index + 1 < plan_.urls.size()) return fetch(index + 1, errors);

  ++failures_;
  if (errors != error_) log::warn("{} was not refreshed: {}", name_, errors);
  error_ = std::move(errors);
  next_fetch_.after(std::min(retry_after_, plan_.freshness.refresh), [this] { fetch(0, ""); });
  retry_after_ = std::min(retry_after_ * 2, kLongestRetry);
}

void RefreshedSource::publish(const Store& store) {
  const bool is_stale = stale();
  policy::Sources sources = context_.live_cluster().sources();
  if (store) store(sources);
  mark_(sources, configured(), is_stale);
  if (sources != context_.live_cluster().sources())
    context_.live_cluster().set_sources(std::move(sources));

  expiry_.cancel();
  if (configured() && !is_stale) {
    expiry_.after(plan_.freshness.max_age - age(), [this] { publish(); });
  }
}

}  // namespace bidgate::daemon
