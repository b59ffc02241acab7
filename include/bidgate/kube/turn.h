#pragma once

// Which copy of bidgate may bid. It is kept in a Kubernetes Lease, and called a turn, since a lease
// is what a tenant has.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "bidgate/model/time.h"

namespace bidgate::kube {

// What standbys have done since the main copy last had the turn.
struct StandIn {
  Time since;
  std::int64_t orders = 0;

  bool operator==(const StandIn&) const = default;
};

struct Turn {
  std::string version;  // A write fails if the Lease has changed since this.
  std::string holder;   // Empty while nobody has the turn.
  Time renewed;         // By the holder's clock, so it only shows that something changed.
  Duration lasts{};     // From each renewal. It is stored in whole seconds, rounded up.
  std::optional<StandIn> stand_in;
  bool wanted_back = false;  // The main copy is ready for it.
  std::string state;         // The holder's open bids and more, for whoever comes next.

  bool operator==(const Turn&) const = default;
};

// Throws InputError if it is no Lease.
Turn parse_turn(std::string_view json);
// The merge patch that makes the Lease say this.
std::string turn_patch(const Turn& turn);

// A copy that waits for the turn, and what it has seen by its own clock.
struct Candidate {
  std::string name;
  bool standby = false;
  Duration takeover_after{};
  Duration unchanged_for{};  // Since the holder or the renewal last differed.
  // Since a request last failed. After an outage of the API server, the holder renews first.
  Duration in_touch_for = Duration::max();
};

enum class Move : std::uint8_t { Wait, AskBack, Take };

Move next_move(const Turn& turn, const Candidate& candidate);

// How often a holder renews a turn of this length. It stops bidding this long before the end.
constexpr Duration renewal_period(Duration lasts) {
  return lasts / 8;
}

}  // namespace bidgate::kube
