// Check and capacity, for anyone. The listener has a thread and a worker of its own, both of low
// priority. All that a request costs the state thread is handing over a copy of the view.
//
//   listener's thread: limit, read ─► state thread: copy ─► worker: parse, decide, answer

#include <atomic>

#include "answers.h"
#include "bidgate/daemon/log.h"
#include "bidgate/daemon/rate_limiter.h"
#include "bidgate/model/input_error.h"

namespace bidgate::daemon {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMaxQueued = 64;
constexpr std::size_t kMaxBodyBytes = std::size_t{256} << 10;
constexpr std::size_t kMaxConnections = 256;
// A larger cluster costs more to copy and to work through, so its answers may be older: at 5,000
// nodes, half a second for a check and five seconds for the capacity.
constexpr Duration kCopyAgePerNode = 100us;
constexpr Duration kCapacityAgePerNode = 1ms;

net::Response retry_later(int status, std::string_view detail, Duration wait) {
  net::Response response = net::problem(status, detail);
  response.headers.add("Retry-After",
                       std::to_string(std::chrono::ceil<std::chrono::seconds>(wait).count()));
  return response;
}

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

    context.on_config([this](const config::Config&) {
      if (const auto& changed = context_.config().public_listener) {
        thread_.loop().post([this, next = *changed] { config_ = next; });
      }
    });
    add_listener_figures(context.figures(), "public", server_);
    context.figures().counter("bidgate_public_refusals_total",
                              "Public requests refused for their rate, or for a full queue.",
                              [this] { return static_cast<double>(refusals_); });
    log::info("public checks on {}",
              config::ListenAddress{config_.listen.host, server_.port()}.str());
    thread_.start();
  }

  ~PublicListener() override {
    thread_.stop();
    worker_.stop();
  }

 private:
  net::ServerOptions server_options() {
    return {.host = config_.listen.host,
            .port = config_.listen.port,
            .limits = {.max_body_bytes = kMaxBodyBytes, .max_connections = kMaxConnections},
            .screen = [this](const net::Request& request) { return screen(request); },
            .headers = {{"Cache-Control", "no-store"}, {"X-Content-Type-Options", "nosniff"}}};
  }

  net::Headers cors_headers(const net::Request& request) const {
    const std::string origin(request.headers.get("Origin"));
    net::Headers headers{{"Vary", "Origin"}};
    for (const std::string& allowed : config_.cors_origins) {
      if (allowed != "*" && !net::equal_ignoring_case(allowed, origin)) continue;
      headers.add("Access-Control-Allow-Origin", allowed == "*" ? allowed : origin);
      headers.add("Access-Control-Expose-Headers", "Retry-After");
      break;
    }
    return headers;
  }

  static net::Response with(const net::Headers& headers, net::Response response) {
    for (const auto& [name, value] : headers) response.headers.add(name, value);
    return response;
  }

  // Before the body is read.
  std::optional<net::Response> screen(const net::Request& request) {
    if (request.method == "OPTIONS") return std::nullopt;
    std::optional<net::Response> refusal = routes_.refuse(request);
    if (!refusal) {
      const auto wait = limiter_.refuse(client_of(request, config_.trust_forwarded_for),
                                        config_.rate_limit, context_.clock().now());
      if (!wait) return std::nullopt;
      ++refusals_;
      refusal = retry_later(429, "too many requests", *wait);
    }
    return with(cors_headers(request), std::move(*refusal));
  }

  void handle(net::Request& request, const net::Responder& respond) {
    if (request.method == "OPTIONS") {
      return respond(with(cors_headers(request), {204,
                                                  {{"Access-Control-Allow-Methods", "GET, POST"},
                                                   {"Access-Control-Allow-Headers", "Content-Type"},
                                                   {"Access-Control-Max-Age", "7200"}}}));
    }
    try {
      routes_.handle(request, respond);
    } catch (const InputError& error) {
      respond(with(cors_headers(request), net::problem(400, error.what())));
    }
  }

  void answer(const net::Request& request, const net::Responder& respond,
              std::function<net::Response(const ViewCopy&)> work) {
    // Counted here, so that requests which cannot be served never reach the state thread.
    if (waiting_ >= kMaxQueued) {
      ++refusals_;
      return respond(
          with(cors_headers(request), retry_later(503, "too many checks are waiting", 1s)));
    }
    ++waiting_;
    context_.loop().post([this, respond, cors = cors_headers(request), job = std::move(work)] {
      const auto copy = context_.gate().copy(kCopyAgePerNode * nodes_);
      nodes_ = std::ssize(copy->view.nodes);
      worker_.submit([this, respond, cors, job, copy] {
        respond(with(cors, net::answer_or_problem([&] { return job(*copy); })));
        --waiting_;
      });
    });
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
  std::atomic<std::size_t> waiting_ = 0;
  std::atomic<std::uint64_t> refusals_ = 0;

  // The state thread's.
  std::int64_t nodes_ = 0;

  // The worker's.
  net::Response capacity_;
  Time capacity_taken_;
  net::Worker worker_{"public-checks", kMaxQueued};

  // The listener's thread's.
  config::Public config_;
  RateLimiter limiter_;
  Routes routes_;
  net::LoopThread thread_{"public", net::Priority::Low};
  net::Server server_;
};

}  // namespace

std::unique_ptr<Feature> start_public_listener(Context& context) {
  if (!context.config().public_listener) return nullptr;
  return std::make_unique<PublicListener>(context);
}

}  // namespace bidgate::daemon
