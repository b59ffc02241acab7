// The mutating webhook's listener. Any pod can reach its port, so handshakes, refusals and parsing
// have a thread of their own, which gives way to the one that bids.

#include <utility>

#include "access.h"
#include "admissions.h"
#include "bidgate/config/config.h"
#include "bidgate/daemon/log.h"
#include "bidgate/text/file.h"

namespace bidgate::daemon {
namespace {

constexpr auto kCertificatePeriod = std::chrono::seconds(1);

net::Certificate read_certificate(const config::Webhook& config) {
  return {text::read_file(config.cert_file), text::read_file(config.key_file)};
}

class Webhook final : public Feature {
 public:
  explicit Webhook(Context& context)
      : context_(context),
        admissions_(context),
        thread_("webhook", net::Priority::Low),
        config_(*context.config().webhook),
        certificate_(read_certificate(config_)),
        server_(thread_.loop(), options(),
                [this](const net::Request& request, const net::Responder& respond) {
                  handle(request, respond);
                }),
        certificate_timer_(thread_.loop()) {
    log::info("the webhook listens on https://{}",
              config::ListenAddress{config_.listen.host, server_.port()}.str());
    add_listener_metrics(context.metrics(), "webhook", server_);
    context.health().add("webhook", [this] { return health(); });
    context.on_config([this](const config::Config&) {
      if (const auto& webhook = context_.config().webhook) {
        thread_.loop().post([this, config = *webhook] { reconfigure(config); });
      }
    });
    certificate_timer_.every(kCertificatePeriod, [this] { renew_certificate(); });
    thread_.start();
  }

  ~Webhook() override { thread_.stop(); }

 private:
  net::ServerOptions options() {
    return {.host = config_.listen.host,
            .port = config_.listen.port,
            .limits = {.max_body_bytes = kube::kMaxReviewBytes, .max_connections = 512},
            .certificate = certificate_,
            .screen = [this](const net::Request& request) {
              return refuse_review(request, config_.secret);
            }};
  }

  // The listener stays where it is until a restart, so it keeps a secret if it needs one there.
  void reconfigure(const config::Webhook& config) {
    config_.cert_file = config.cert_file;
    config_.key_file = config.key_file;
    if (!config.secret.empty() || config_.listen.loopback()) config_.secret = config.secret;
  }

  void handle(const net::Request& request, const net::Responder& respond) {
    context_.loop().post([this, review = kube::read_review(request.body), respond]() mutable {
      admissions_.admit(std::move(review), respond);
    });
  }

  // The two files do not change at the same instant, so a failure is tried again.
  void renew_certificate() {
    std::string error;
    try {
      net::Certificate found = read_certificate(config_);
      if (found != certificate_) {
        server_.set_certificate(found);
        certificate_ = std::move(found);
        log::info("the webhook has a new certificate");
      }
    } catch (const InputError& unusable) {
      error = unusable.what();
    }
    context_.loop().post([this, error] { certificate_error_ = error; });
  }

  Finding health() const {
    if (certificate_error_.empty()) return Finding::ok("listening");
    return Finding::warn("the old certificate is still in use: " + certificate_error_);
  }

  Context& context_;
  Admissions admissions_;
  std::string certificate_error_;

  net::LoopThread thread_;
  config::Webhook config_;  // From here on, they belong to that thread.
  net::Certificate certificate_;
  net::Server server_;
  net::Timer certificate_timer_;
};

}  // namespace

std::unique_ptr<Feature> start_webhook(Context& context) {
  if (!context.config().webhook) return nullptr;
  try {
    return std::make_unique<Webhook>(context);
  } catch (const InputError& error) {
    throw InputError(std::string("webhook: ") + error.what());
  }
}

}  // namespace bidgate::daemon
