#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "bidgate/daemon/context.h"
#include "bidgate/net/client.h"

namespace bidgate::daemon {

// A URL of the provider's that is fetched again and again, with no credentials. Its owner calls it
// on the state thread; the connection and the parsing have a thread of their own.
class Remote {
 public:
  // Runs on that other thread, and returns what the state thread is to do with the body.
  // An InputError from it fails the fetch.
  using Reader = std::function<net::Task(const std::string& body)>;

  // The name labels its metrics.
  Remote(Context& context, const std::string& name, net::TlsOptions tls,
         std::size_t max_body_bytes);
  ~Remote();

  // An empty URL turns it off. A new one cancels the fetch under way, and forgets the past.
  // Says whether the URL was new.
  bool point_at(const std::string& url);

  // Replaces the fetch under way, whose callbacks then never come.
  void fetch(Reader read, net::Task failed);

  bool configured() const { return !url_.empty(); }
  bool busy() const { return busy_; }
  // Why the last fetch failed. Empty if it did not.
  const std::string& error() const { return error_; }

  template <typename Value>
  policy::Source<Value> as_source(const std::optional<Value>& last_good) const {
    return {configured(), stale(), last_good};
  }

 private:
  bool stale() const;
  void finish(std::uint64_t fetch, const std::string& error, const net::Task& next);

  Context& context_;
  const net::TlsOptions tls_;
  const std::size_t max_body_bytes_;
  std::string url_;
  std::uint64_t latest_fetch_ = 0;
  bool busy_ = false;
  std::string error_;
  Time since_;  // The last good answer, or else when the URL was set.
  bool answered_ = false;
  std::uint64_t failures_ = 0;

  net::LoopThread thread_;
  std::optional<net::Client> client_;  // These two belong to that thread.
  net::Call call_;
};

}  // namespace bidgate::daemon
