#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bidgate/config/config.h"
#include "fetcher.h"

namespace bidgate::daemon {

// Keeps one of the policy's sources up to date from URLs, which are tried in order until one gives
// a good answer. The last good value counts until it reaches its maximum age. No order waits for
// it.
class RefreshedSource {
 public:
  // Puts a value in its place.
  using Store = std::function<void(policy::Sources&)>;

  struct Plan {
    std::vector<std::string> urls;  // None turns it off.
    config::Freshness freshness;
    Duration timeout{};
    std::size_t max_bytes = 0;
    // Runs on another thread, with the index of the URL that answered, and the sources as they are.
    // Throws InputError for a bad answer.
    std::function<Store(std::size_t, std::string_view, const policy::Sources&)> read;
  };

  // Sets the source's flags, and forgets its value if it is off.
  using Mark = std::function<void(policy::Sources&, bool configured, bool stale)>;

  // `name` is that of its health check, and its label in the metrics.
  RefreshedSource(Context& context, std::string name, Mark mark);

  // Fetches at once. The last good value stays meanwhile, even if the URLs have changed, so that
  // a reload declines no order.
  void follow(Plan plan);

  bool configured() const { return !plan_.urls.empty(); }
  bool stale() const;
  // Empty if the last fetch was good. It holds no URL.
  const std::string& error() const { return error_; }
  // "fetched 5m ago", with the error if there is one.
  std::string status() const;

 private:
  void fetch(std::size_t index, const std::string& errors);
  void succeed(const Store& store);
  void fail(std::size_t index, std::string errors, std::string_view cause);
  void publish(const Store& store = {});
  Duration age() const { return context_.now() - fetched_.value_or(started_); }

  Context& context_;
  std::string name_;
  Mark mark_;
  Plan plan_;
  std::optional<Time> fetched_;
  Time started_;
  std::string error_;
  Duration retry_after_{};
  std::uint64_t failures_ = 0;
  Fetcher fetcher_;
  net::Timer next_fetch_;
  net::Timer expiry_;
};

}  // namespace bidgate::daemon
