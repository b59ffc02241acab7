#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bidgate/config/config.h"
#include "bidgate/daemon/context.h"
#include "bidgate/net/client.h"

namespace bidgate::daemon {

// What to ask of a source outside the cluster, and for how long its answer counts.
struct PollRequest {
  struct Url {
    std::string url;
    std::string login;    // "user:password", or empty.
    std::string pointer;  // For the parser: where in this URL's answer the value is.

    bool operator==(const Url&) const = default;
  };

  std::vector<Url> urls;  // Tried in order, until one gives a good answer. None turns it off.
  Duration period{};
  Duration max_age{};
  Duration timeout{};  // For each URL.
  std::size_t max_bytes = 0;
  int max_redirects = 0;
  Duration first_retry{};  // After a failure. It doubles, up to the period.
  bool logs_failures = false;
  // Whether the last good value stays when the URLs change, so that a reload declines no order.
  bool outlives_urls = false;
  net::TlsOptions tls;  // A reload does not change it.

  bool operator==(const PollRequest&) const = default;
};

// For URLs anywhere, which may redirect and may hold a login. Empty ones are left out.
PollRequest web_request(const std::vector<config::Feed>& urls, config::Freshness freshness,
                        Duration timeout, std::size_t max_bytes);

// For a service of the provider's own, at the pace of provider.poll_interval.
PollRequest provider_request(const config::Config& config, const std::string& url,
                             std::size_t max_bytes);

// Keeps one outside source up to date, through reloads, and offers its metrics. It belongs to the
// state thread. Fetching and parsing have a thread of their own, from the first fetch on.
// This is the half that does not depend on the value's type: see Polled.
class Poller : public Feature {
 public:
  using Ask = PollRequest (*)(const config::Config&);

  ~Poller() override;

  bool configured() const { return !request_.urls.empty(); }
  // Configured, and never fetched or past its maximum age.
  bool stale() const { return configured() && (!answered_ || age() >= request_.max_age); }
  // Configured, and its first fetch has not ended.
  bool awaited() const { return configured() && !answered_ && error_.empty(); }
  // Why the last fetch failed, or empty. It holds no URL, since health shows it to anyone.
  const std::string& error() const { return error_; }
  // "fetched 5m ago", with any error. Once it is stale, that comes after `cost`.
  Finding freshness(Finding::Level if_stale, std::string_view cost) const;

  // Brings an answer that is requested after this call. Callers share it where they can.
  void fetch_now();
  bool fetching() const { return fetching_; }
  // Each fetch has a higher number than the one before.
  std::uint64_t latest_fetch() const { return latest_fetch_; }

 protected:
  // Runs on the other thread, and returns the task that keeps the value. Throws InputError.
  using Reader = std::function<net::Task(std::string_view body)>;

  // `name` is its label in the metrics and the log.
  Poller(Context& context, std::string name, Ask ask);
  void follow_config();

 private:
  virtual Reader reader(const std::string& pointer) = 0;
  virtual void forget() = 0;
  virtual void publish() = 0;
  virtual void fetched(Time requested) = 0;

  void fetch(bool on_demand);
  void try_url(std::size_t index, std::string errors);
  void call(const PollRequest& request, std::size_t index,
            const std::function<void(net::Fetched)>& done);
  void finish(std::string errors);
  void publish_until_stale();
  Duration age() const { return context_.now() - since_; }

  Context& context_;
  const std::string name_;
  const Ask ask_;
  PollRequest request_;
  bool answered_ = false;
  Time since_;  // The last good answer, or else the start of asking.
  std::string error_;
  std::uint64_t failures_ = 0;
  Duration retry_{};

  std::uint64_t latest_fetch_ = 0;
  Time requested_;
  bool fetching_ = false;
  bool on_demand_ = false;
  bool wanted_again_ = false;
  net::Timer next_fetch_;
  net::Timer expiry_;

  std::optional<net::LoopThread> thread_;
  std::optional<net::Client> client_;  // These two belong to that thread.
  net::Call call_;
};

}  // namespace bidgate::daemon
