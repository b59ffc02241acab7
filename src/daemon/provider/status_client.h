#pragma once

#include <list>
#include <map>
#include <optional>
#include <set>

#include "bidgate/akash/provider_status.h"
#include "bidgate/daemon/context.h"
#include "sources/remote.h"

namespace bidgate::daemon {

// Brings the provider's /status to the Cluster: at each poll, and for orders that only holds keep
// out. One request is under way at a time, and all the orders that were waiting share it.
class StatusClient final : public Observer {
 public:
  explicit StatusClient(Context& context);

  // Whether there is a status URL, and its last fetch did not fail.
  bool usable() const { return remote_.configured() && remote_.error().empty(); }
  // Fetches a status that is requested after this call.
  void ask();
  // Those of the last status.
  const std::vector<akash::ProviderNode>& nodes() const { return nodes_; }

  void decided(const Decided& decided) override;

 private:
  struct Waiter {
    Resources totals;  // Zero if the provider has reserved nothing for it.
    AnswerWaiting answer;
    Time deadline;
    // Only an order that came before the request is sure to be in the answer's `pending`.
    bool asked_for = false;
  };

  void configure();
  void poll();
  void wait_for_status(const Resources& totals, AnswerWaiting answer);
  void fetch(bool on_demand);
  void finish(std::optional<ProviderStatus> status, Time requested);
  std::set<Resources> in_flux(const std::vector<Resources>& pending, Time requested) const;
  void answer_waiters(bool all_may_wait, const std::set<Resources>& in_flux);
  void time_out_waiters();
  void publish_storage();
  Finding health() const;

  Context& context_;
  Remote remote_;
  std::list<Waiter> waiters_;  // Oldest first.
  bool on_demand_ = false;     // Of the fetch under way.
  bool ask_again_ = false;
  std::optional<policy::StorageByClass> storage_;
  std::vector<akash::ProviderNode> nodes_;
  // By totals: until when a status may list an order just answered, and pass it off as an open bid.
  std::map<Resources, Time> unsure_until_;
  net::Timer retry_timer_;
  net::Timer poll_timer_;
  net::Timer deadline_timer_;
};

}  // namespace bidgate::daemon
