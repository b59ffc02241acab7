#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "bidgate/daemon/context.h"
#include "provider_refresher.h"
#include "status_source.h"

namespace bidgate::daemon {

// The provider reserves room for every order before the hook runs, and dropping a reservation gives
// nothing back. This asks for a refresh once one has been dropped. Any sooner, and the rebuilt
// inventory would have it taken off again.
//
// A status shows that directly: an order that was listed, or has reached the hook since, is not in
// `pending`. Without one, the refresh goes by the clock.
class DroppedOrderWatch final : public Observer {
 public:
  DroppedOrderWatch(Context& context, StatusSource& status, ProviderRefresher& refresher);

  void decided(const Decided& decided) override;
  void applying(const cluster::Event& event, Time now) override;
  void outcome(const cluster::Outcome& outcome, Time now) override;

 private:
  struct Arrival {
    Resources totals;
    Time answered;
  };

  void compare(const cluster::StatusFetched& fetched);
  void follow_declines(Time requested);
  void give_up_matching();
  void look_after(Duration delay);
  void look();
  void cover_open_bids();

  Context& context_;
  StatusSource& status_;
  ProviderRefresher& refresher_;
  std::map<Resources, std::int64_t> listed_;  // The last status's `pending`.
  std::vector<Arrival> arrivals_;             // Answered since that status was requested.
  std::map<Resources, Time> declined_;        // Of late, and perhaps still reserved.
  Time last_look_;
  Time last_bid_;
  net::Timer look_timer_;
  net::Timer linger_timer_;
  net::Timer open_bids_timer_;
};

}  // namespace bidgate::daemon
