#include "admissions.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "bidgate/config/config.h"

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

}  // namespace

Admissions::Admissions(Context& context) : context_(context), waiting_timer_(context.loop()) {
  context.live_cluster().observe(*this);
  context.health().add("steering", [this] { return health(); });
  context.metrics().add({"bidgate_admissions_total", "Admission reviews that the webhook answered.",
                         Metric::Type::Counter, [this] {
                           const auto sample = [](const char* result, std::uint64_t count) {
                             return Sample{{{"result", result}}, static_cast<double>(count)};
                           };
                           return std::vector{
                               sample("steered", steered_), sample("unsteered", unsteered_),
                               sample("asked_to_wait", waited_), sample("unreadable", unreadable_)};
                         }});
}

void Admissions::admit(kube::Review review, net::Responder respond) {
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

bool Admissions::knows_namespace_of(const Admission& admission) const {
  return context_.live_cluster().cluster().leases().find(admission.review.pod->namespace_name) !=
         nullptr;
}

void Admissions::release_waiting() {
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
void Admissions::make_ready(Admission admission) {
  ready_.push_back(std::move(admission));
  if (ready_.size() == 1) context_.loop().post([this] { steer_next(); });
}

void Admissions::steer_next() {
  const Admission admission = std::move(ready_.front());
  ready_.pop_front();
  if (!ready_.empty()) context_.loop().post([this] { steer_next(); });
  answer(admission, context_.live_cluster().steer(*admission.review.pod, admission.review.dry_run));
}

void Admissions::answer(const Admission& admission, const cluster::Steer& steer) {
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

void Admissions::applying(const cluster::Event& event, Time now) {
  const auto* seen = std::get_if<cluster::PodSeen>(&event);
  if (seen == nullptr || now - last_review_ < kReviewToEvent) return;
  const Pod& pod = seen->pod;
  if (pod.lease && pod.node.empty() && pod.preferred_node.empty() &&
      !context_.live_cluster().cluster().pods().find(pod.namespace_name, pod.name)) {
    ++unreviewed_pods_;
  }
}

void Admissions::outcome(const cluster::Outcome& outcome, Time /*now*/) {
  using Kind = cluster::Outcome::Kind;
  if (outcome.kind != Kind::OnPlan && outcome.kind != Kind::OffPlan) return;
  recent_off_plan_ <<= 1;
  recent_off_plan_[0] = outcome.kind == Kind::OffPlan;
  recent_pods_ = std::min(recent_pods_ + 1, kRecentPods);
}

Finding Admissions::health() const {
  if (unreviewed_pods_ >= kManyUnreviewed) {
    return Finding::warn(fmt::format(
        "{} new lease pods came with no call to the webhook. Check that it is registered, that the "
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

}  // namespace bidgate::daemon
