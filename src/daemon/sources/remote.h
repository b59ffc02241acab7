#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "fetcher.h"

namespace bidgate::daemon {

// A URL of the provider's that is fetched whenever its owner asks, with no credentials.
class Remote {
 public:
  // The name labels its metrics.
  Remote(Context& context, const std::string& name, net::TlsOptions tls,
         std::size_t max_body_bytes);

  // An empty URL turns it off. A new one cancels the fetch under way, and forgets the past.
  // Says whether the URL was new.
  bool point_at(const std::string& url);

  // Replaces the fetch under way, whose callbacks then never come.
  void fetch(Fetcher::Reader read, net::Task failed);

  bool configured() const { return !url_.empty(); }
  bool busy() const { return fetcher_.busy(); }
  // Why the last fetch failed. Empty if it did not.
  const std::string& error() const { return error_; }

  template <typename Value>
  policy::Source<Value> as_source(const std::optional<Value>& last_good) const {
    return {configured(), stale(), last_good};
  }

 private:
  bool stale() const;

  Context& context_;
  const std::size_t max_body_bytes_;
  std::string url_;
  std::string error_;
  Time since_;  // The last good answer, or else when the URL was set.
  bool answered_ = false;
  std::uint64_t failures_ = 0;
  Fetcher fetcher_;
};

}  // namespace bidgate::daemon
