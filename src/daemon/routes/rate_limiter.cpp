#include "bidgate/daemon/rate_limiter.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>

#include "bidgate/text/strings.h"

namespace bidgate::daemon {
namespace {

// Its bytes, or nothing if it is no IP address.
std::optional<std::string> network_of(const std::string& address) {
  std::array<char, sizeof(in6_addr)> buffer{};
  const std::string_view bytes(buffer.data(), buffer.size());
  if (inet_pton(AF_INET, address.c_str(), buffer.data()) == 1)
    return std::string(bytes.substr(0, 4));
  if (inet_pton(AF_INET6, address.c_str(), buffer.data()) != 1) return std::nullopt;
  constexpr std::string_view kHoldsIpv4("\0\0\0\0\0\0\0\0\0\0\xff\xff", 12);
  return std::string(bytes.starts_with(kHoldsIpv4) ? bytes.substr(12) : bytes.substr(0, 8));
}

Duration interval_of(std::int64_t per_second) {
  return Duration(std::chrono::seconds(1)) / per_second;
}

}  // namespace

std::optional<Duration> RateLimiter::refuse(const std::string& client,
                                            const config::RateLimit& limit, Time now) {
  const auto known = rested_at_.find(client);
  const Time own = std::max(known == rested_at_.end() ? now : known->second, now) +
                   interval_of(limit.per_second);
  const Time all = std::max(all_rested_at_, now) + interval_of(limit.total_per_second);
  // Twice one client's burst, so that a single burst never shuts the others out.
  const std::int64_t total_burst = std::max(limit.total_per_second, 2 * limit.burst);
  const Duration wait = std::max(own - now - interval_of(limit.per_second) * limit.burst,
                                 all - now - interval_of(limit.total_per_second) * total_burst);
  if (wait > Duration::zero()) return wait;

  if (rested_at_.size() >= kMaxClients) {
    std::erase_if(rested_at_, [&](const auto& entry) { return entry.second <= now; });
    // Forgetting gives each a new burst, and the limit on all of them still holds.
    if (rested_at_.size() > kMaxClients / 2) rested_at_.clear();
  }
  rested_at_[client] = own;
  all_rested_at_ = all;
  return std::nullopt;
}

std::string client_of(const net::Request& request, bool trust_forwarded_for) {
  std::string_view last;
  for (const auto& [name, value] : request.headers) {
    if (trust_forwarded_for && net::equal_ignoring_case(name, "X-Forwarded-For")) {
      last = text::trim(std::string_view(value).substr(value.rfind(',') + 1));
    }
  }
  if (auto forwarded = network_of(std::string(last))) return std::move(*forwarded);
  return network_of(request.peer).value_or("");
}

}  // namespace bidgate::daemon
