// Check and capacity, for anyone. The listener has a thread and a worker of its own, both of low
// priority. All that a request costs the state thread is handing over a copy of the view.

#include <atomic>

#include "answers.h"
#include "bidgate/daemon/log.h"
#include "bidgate/daemon/rate_limiter.h"
#include "bidgate/daemon/view_worker.h"

namespace bidgate::daemon {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMaxBodyBytes = std::size_t{256} << 10;
constexpr std::size_t kMaxConnections = 256;
// A larger cluster costs more to copy and to work through, so its answers may be older: at 5,000
// nodes, half a second for a check and five seconds for the capacity.
constexpr Duration kCopyAgePerNode = 100us;
constexpr Duration kCapacityAgePerNode = 1ms;

class PublicListener : public Feature {
 public:
  explicit PublicListener(Context& context)
      : context_(context),
        config_(*context.config().public_listener),
        server_(thread_.loop(), server_options(),
                [this](net::Request& request, const net::Responder& respond) {
                  handle(request, respond);
                }) {
    routes_.post("/v1/check", [this](net::Request& request, const net::Responder& respond) {
      CheckRequest check = take_check_request(request);
      check.is_public = true;
      answer(request, respond, [this, asked = std::move(check)](const ViewCopy& copy) {
        return answer_check(asked, copy, context_);
      });
    });
    routes_.get("/v1/capacity", [this](net::Request& request, const net::Responder& respond) {
      answer(request, respond, [this](const ViewCopy& copy) { return capacity(copy); });
    });

    context.config_changed.listen([this] {
      if (const auto& changed = context_.config().public_listener) {
        thread_.loop().post([this, next = *changed] { config_ = next; });
      }
    });
    add_listener_metrics(context.metrics(), "public", server_);
    context.metrics().counter("bidgate_public_refusals_total",
                              "Public requests refused for their rate, or for a full queue.",
                              [this] { return static_cast<double>(refusals_); });
    log::info("public checks on {}",
              config::ListenAddress{config_.listen.host, server_.port()}.str());
    thread_.start();
  }

  ~PublicListener() override { thread_.stop(); }

 private:
  net::ServerOptions server_options() {
    return {.host = config_.listen.host,
            .port = config_.listen.port,
            .limits = {.max_body_bytes = kMaxBodyBytes, .max_connections = kMaxConnections},
            .screen = [this](const net::Request& request) { return screen(request); },
            .headers = {{"Cache-Control", "no-store"}, {"X-Content-Type-Options", "nosniff"}},
            .headers_for = [this](const net::Headers& sent) { return cors_headers(sent); }};
  }

  net::Headers cors_headers(const net::Headers& sent) const {
    const std::string origin(sent.get("Origin"));
    net::Headers headers{{"Vary", "Origin"}};
    for (const std::string& allowed : config_.cors_origins) {
      if (allowed != "*" && !net::equal_ignoring_case(allowed, origin)) continue;
      headers.add("Access-Control-Allow-Origin", allowed == "*" ? allowed : origin);
      headers.add("Access-Control-Expose-Headers", "Retry-After");
      break;
    }
    return headers;
  }

  // Before the body is read.
  std::optional<net::Response> screen(const net::Request& request) {
    if (request.method == "OPTIONS") return std::nullopt;
    if (auto refusal = routes_.refuse(request)) return refusal;
    const auto wait = limiter_.refuse(client_of(request, config_.trust_forwarded_for),
                                      config_.rate_limit, context_.clock().now());
    if (!wait) return std::nullopt;
    ++refusals_;
    return net::retry_later(429, "too many requests", *wait);
  }

  void handle(net::Request& request, const net::Responder& respond) {
    if (request.method != "OPTIONS") return routes_.handle(request, respond);
    respond({204,
             {{"Access-Control-Allow-Methods", "GET, POST"},
              {"Access-Control-Allow-Headers", "Content-Type"},
              {"Access-Control-Max-Age", "7200"}}});
  }

  void answer(const net::Request& request, const net::Responder& respond, ViewWorker::Work work) {
    const std::string client = client_of(request, config_.trust_forwarded_for);
    if (!worker_.answer(client, respond, std::move(work), "too many checks are waiting"))
      ++refusals_;
  }

  net::Response capacity(const ViewCopy& copy) {
    const Time good_until = capacity_taken_ + kCapacityAgePerNode * std::ssize(copy.view.nodes);
    if (copy.taken != capacity_taken_ && context_.clock().now() > good_until) {
      capacity_ = answer_capacity(copy);
      capacity_taken_ = copy.taken;
    }
    return capacity_;
  }

  Context& context_;
  std::atomic<std::uint64_t> refusals_ = 0;

  // The worker's.
  net::Response capacity_;
  Time capacity_taken_;

  // The listener's thread's.
  config::Public config_;
  RateLimiter limiter_;
  Routes routes_;
  net::LoopThread thread_{"public", net::Priority::Low};
  ViewWorker worker_{"public-checks", thread_.loop(), context_.loop(), context_.live_cluster(),
                     kCopyAgePerNode};
  net::Server server_;  // It goes first, since the worker may be waiting for its clients.
};

}  // namespace

std::unique_ptr<Feature> start_public_listener(Context& context) {
  if (!context.config().public_listener) return nullptr;
  return std::make_unique<PublicListener>(context);
}

}  // namespace bidgate::daemon
