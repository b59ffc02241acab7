#pragma once

#include <bitset>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>

#include "bidgate/daemon/context.h"
#include "bidgate/kube/admission.h"

namespace bidgate::daemon {

// The state thread's half of the webhook: it picks each reviewed pod's node, and watches whether
// steering works.
class Admissions final : public Observer {
 public:
  explicit Admissions(Context& context);

  // Answers every review, soon.
  void admit(kube::Review review, net::Responder respond);

  void applying(const cluster::Event& event, Time now) override;
  void outcome(const cluster::Outcome& outcome, Time now) override;

 private:
  struct Admission {
    kube::Review review;
    net::Responder respond;
    Time deadline;  // For its namespace to show up.
  };

  // Steered pods that health looks back on.
  static constexpr std::size_t kRecentPods = 50;

  bool knows_namespace_of(const Admission& admission) const;
  void release_waiting();
  void make_ready(Admission admission);
  void steer_next();
  void answer(const Admission& admission, const cluster::Steer& steer);
  Finding health() const;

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

}  // namespace bidgate::daemon
