// The mutating webhook.

#include <algorithm>
#include <bitset>
#include <deque>
#include <utility>

#include "access.h"
#include "bidgate/config/config.h"
#include "bidgate/daemon/context.h"
#include "bidgate/daemon/log.h"
#include "bidgate/kube/admission.h"
#include "bidgate/text/file.h"

namespace bidgate::daemon {
namespace {

using namespace std::chrono_literals;

// A lease's pods follow its namespace within milliseconds, and can overtake the watch. Only the
// namespace names the owner, which is what finds the hold.
constexpr Duration kNamespaceWait = 250ms;
constexpr Duration kNamespacePoll = 10ms;
constexpr std::size_t kMaxQueuedReviews = 1024;

// A pod's event follows its review well within this.
constexpr Duration kReviewToEvent = 1min;
constexpr std::int64_t kManyUnreviewed = 3;
constexpr std::size_t kManyOffPlan = 5;

constexpr Duration kCertificatePeriod = 1s;

// The state thread's half of the webhook: it picks each reviewed pod's node, and watches whether
// steering works.
class Admissions final : public Observer {
 public:
  explicit Admissions(Context& context) : context_(context), waiting_timer_(context.loop()) {
    context.live_cluster().observe(*this);
    context.health().add("steering", [this] { return health(); });
    context.metrics().counter("bidgate_admissions_total",
                              "Admission reviews that the webhook answered.", "result", [this] {
                                return ByLabel{{"steered", steered_},
                                               {"unsteered", unsteered_},
                                               {"asked_to_wait", waited_},
                                               {"unreadable", unreadable_}};
                              });
  }

  // Answers every review, soon.
  void admit(kube::Review review, net::Responder respond) {
    const Time now = context_.now();
    if (review.problem.empty()) {
      last_review_ = now;
      unreviewed_pods_ = 0;
    }
    Admission admission{std::move(review), std::move(respond), now + kNamespaceWait};
    if (!admission.review.pod || waiting_.size() + ready_.size() >= kMaxQueuedReviews) {
      answer(admission, {});
    } else if (knows_namespace_of(admission) ||
               context_.config().settings->mode == policy::Mode::Observe) {
      make_ready(std::move(admission));
    } else {
      waiting_.push_back(std::move(admission));
      if (!waiting_timer_.pending()) {
        waiting_timer_.after(kNamespacePoll, [this] { release_waiting(); });
      }
    }
  }

  void applying(const cluster::Event& event, Time now) override {
    const auto* seen = std::get_if<cluster::PodSeen>(&event);
    if (seen == nullptr || now - last_review_ < kReviewToEvent) return;
    const Pod& pod = seen->pod;
    if (pod.lease && pod.node.empty() && pod.preferred_node.empty() &&
        !context_.live_cluster().cluster().pods().find(pod.namespace_name, pod.name)) {
      ++unreviewed_pods_;
    }
  }

  void outcome(const cluster::Outcome& outcome, Time /*now*/) override {
    using Kind = cluster::Outcome::Kind;
    if (outcome.kind != Kind::OnPlan && outcome.kind != Kind::OffPlan) return;
    recent_off_plan_ <<= 1;
    recent_off_plan_[0] = outcome.kind == Kind::OffPlan;
    recent_pods_ = std::min(recent_pods_ + 1, kRecentPods);
  }

 private:
  struct Admission {
    kube::Review review;
    net::Responder respond;
    Time deadline;  // For its namespace to show up.
  };

  // Steered pods that health looks back on.
  static constexpr std::size_t kRecentPods = 50;

  bool knows_namespace_of(const Admission& admission) const {
    return context_.live_cluster().cluster().leases().find(admission.review.pod->namespace_name) !=
           nullptr;
  }

  void release_waiting() {
    const Time now = context_.now();
    for (Admission& admission : std::exchange(waiting_, {})) {
      if (now >= admission.deadline || knows_namespace_of(admission)) {
        make_ready(std::move(admission));
      } else {
        waiting_.push_back(std::move(admission));
      }
    }
    if (!waiting_.empty()) waiting_timer_.after(kNamespacePoll, [this] { release_waiting(); });
  }

  // One pod for each turn of the loop, so that a bid never waits behind a burst of them.
  void make_ready(Admission admission) {
    ready_.push_back(std::move(admission));
    if (ready_.size() == 1) context_.loop().post([this] { steer_next(); });
  }

  void steer_next() {
    const Admission admission = std::move(ready_.front());
    ready_.pop_front();
    if (!ready_.empty()) context_.loop().post([this] { steer_next(); });
    answer(admission,
           context_.live_cluster().steer(*admission.review.pod, admission.review.dry_run));
  }

  void answer(const Admission& admission, const cluster::Steer& steer) {
    const kube::Review& review = admission.review;
    if (!review.problem.empty()) {
      ++unreadable_;
    } else if (steer.wait) {
      ++waited_;
    } else {
      ++(steer.node ? steered_ : unsteered_);
    }
    admission.respond(net::json_response(steer.wait ? kube::ask_to_retry(review)
                                                    : kube::answer_review(review, steer.node)));
  }

  Finding health() const {
    if (unreviewed_pods_ >= kManyUnreviewed) {
      return Finding::warn(fmt::format(
          "{} new lease pods came with no call to the webhook. Check that it is registered, that "
          "the "
          "API server can reach it, and that its certificate and secret are the registered ones",
          unreviewed_pods_));
    }
    const std::size_t off_plan = recent_off_plan_.count();
    const std::string figures =
        fmt::format("{} of the last {} steered pods landed off plan", off_plan, recent_pods_);
    if (off_plan >= kManyOffPlan && 5 * off_plan >= recent_pods_) {
      return Finding::warn(figures +
                           ". Above 100 nodes, kube-scheduler scores only a sample of them: set "
                           "percentageOfNodesToScore to 100 in its configuration");
    }
    return Finding::ok(recent_pods_ == 0 ? "no steered pod has been scheduled yet" : figures);
  }

  Context& context_;
  std::deque<Admission> waiting_;
  std::deque<Admission> ready_;
  net::Timer waiting_timer_;

  std::uint64_t steered_ = 0;
  std::uint64_t unsteered_ = 0;
  std::uint64_t waited_ = 0;
  std::uint64_t unreadable_ = 0;
  Time last_review_;
  std::int64_t unreviewed_pods_ = 0;  // Since the last review.
  std::bitset<kRecentPods> recent_off_plan_;
  std::size_t recent_pods_ = 0;
};

net::Certificate read_certificate(const config::Webhook& config) {
  return {text::read_file(config.cert_file), text::read_file(config.key_file)};
}

// The listener. Any pod can reach its port, so handshakes, refusals and parsing have a thread of
// their own, which gives way to the one that bids.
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
    context.config_changed.listen([this] {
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
