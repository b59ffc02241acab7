#include "bidgate/daemon/rate_limiter.h"

#include "support/catch.h"

using namespace bidgate;
using namespace bidgate::daemon;
using namespace std::chrono_literals;

namespace {

constexpr config::RateLimit kLimit{.per_second = 5, .burst = 20, .total_per_second = 50};

int admitted(RateLimiter& limiter, const std::string& client, Time now, int tries = 1000) {
  int count = 0;
  for (int i = 0; i < tries; ++i) count += limiter.refuse(client, kLimit, now) ? 0 : 1;
  return count;
}

std::string client(const std::string& peer, const net::Headers& headers = {}, bool trust = true) {
  return client_of({.headers = headers, .peer = peer}, trust);
}

}  // namespace

TEST_CASE("a client gets its burst and then its rate, and its flood costs the others nothing") {
  RateLimiter limiter;
  const Time start{1000s};
  CHECK(admitted(limiter, "a", start) == 20);
  CHECK(limiter.refuse("a", kLimit, start) == 200ms);
  CHECK(admitted(limiter, "b", start) == 20);
  CHECK(admitted(limiter, "c", start) == 10);
  CHECK(admitted(limiter, "a", start + 1s) == 5);
  CHECK(admitted(limiter, "a", start + 1h) == 20);
}

TEST_CASE("ever new addresses meet the total rate, and take bounded memory") {
  RateLimiter limiter;
  int count = 0;
  for (int i = 0; i < 30'000; ++i) count += admitted(limiter, std::to_string(i), Time{i * 10ms}, 1);
  CHECK(count == 50 + 50 * 300 - 1);
  CHECK(limiter.clients() <= RateLimiter::kMaxClients);
}

TEST_CASE("whom a request counts against") {
  CHECK(client("192.0.2.1") != client("192.0.2.2"));
  CHECK(client("::ffff:192.0.2.1") == client("192.0.2.1"));
  CHECK(client("2001:db8::1") == client("2001:db8::ffff:2"));
  CHECK(client("2001:db8::1") != client("2001:db8:0:1::1"));

  const net::Headers forwarded{{"X-Forwarded-For", "192.0.2.7"},
                               {"x-forwarded-for", "192.0.2.8, 192.0.2.9"}};
  CHECK(client("192.0.2.1", forwarded) == client("192.0.2.9"));
  CHECK(client("192.0.2.1", forwarded, false) == client("192.0.2.1"));
  CHECK(client("192.0.2.1", {{"X-Forwarded-For", "anything"}}) == client("192.0.2.1"));
}
