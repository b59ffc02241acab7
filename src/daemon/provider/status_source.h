#pragma once

#include <list>
#include <map>
#include <set>

#include "bidgate/akash/provider_status.h"
#include "bidgate/daemon/context.h"
#include "sources/polled.h"

namespace bidgate::daemon {

// Brings the provider's /status to the Cluster: at each poll, and for orders that only holds keep
// out. One request is under way at a time, and all the orders that were waiting share it.
class StatusSource final : public Observer {
 public:
  explicit StatusSource(Context& context);

  // Whether there is a status URL, and its last fetch did not fail.
  bool usable() const { return status_.configured() && status_.error().empty(); }
  // Fetches a status that is requested after this call.
  void ask() { status_.fetch_now(); }
  // The last good one, or null.
  const akash::StatusReport* report() const { return status_.value(); }

  void decided(const Decided& decided) override;

 private:
  using Status = Polled<akash::StatusReport>;

  struct Waiter {
    Resources totals;  // Zero if the provider has reserved nothing for it.
    AnswerWaiting answer;
    Time deadline;
    std::uint64_t came_after_fetch = 0;
  };

  Status::Source source();
  // Only an order that came before the request is sure to be in the answer's `pending`.
  bool asked_for(const Waiter& waiter) const {
    return waiter.came_after_fetch < status_.latest_fetch();
  }
  void wait_for_status(const Resources& totals, AnswerWaiting answer);
  void fetched(Time requested);
  std::set<Resources> in_flux(const std::vector<Resources>& pending, Time requested) const;
  void answer_waiters(bool all_may_wait, const std::set<Resources>& in_flux);
  void time_out_waiters();

  Context& context_;
  std::list<Waiter> waiters_;  // Oldest first.
  // By totals: until when a status may list an order just answered, and pass it off as an open bid.
  std::map<Resources, Time> unsure_until_;
  net::Timer retry_timer_;
  net::Timer deadline_timer_;
  Status status_;
};

}  // namespace bidgate::daemon
