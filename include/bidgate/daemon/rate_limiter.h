#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "bidgate/config/config.h"
#include "bidgate/model/time.h"
#include "bidgate/net/http.h"

namespace bidgate::daemon {

// Lets each client, and all of them together, make so many requests a second, with bursts.
class RateLimiter {
 public:
  static constexpr std::size_t kMaxClients = 10'000;

  // Nothing if the request may go ahead, or else how long the client should wait. A refused
  // request uses up nothing, so one client's flood does not count against the others.
  std::optional<Duration> refuse(const std::string& client, const config::RateLimit& limit,
                                 Time now);

  std::size_t clients() const { return rested_at_.size(); }

 private:
  // When each will have its whole burst again. A client past that time need not be remembered.
  std::unordered_map<std::string, Time> rested_at_;
  Time all_rested_at_;
};

// Whom a request counts against: its address, or for IPv6 its /64, since one machine has all of
// those. A proxy appends the address that it saw to X-Forwarded-For, and the rest can be forged.
std::string client_of(const net::Request& request, bool trust_forwarded_for);

}  // namespace bidgate::daemon
