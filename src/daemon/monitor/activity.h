#pragma once

#include <array>
#include <cstdint>

#include "bidgate/daemon/context.h"

namespace bidgate::daemon {

// Counts decisions and what became of them, and offers the counts as metrics. A bid costs it a few
// increments.
class Activity : public Observer {
 public:
  explicit Activity(Context& context);

  void decided(const Decided& decided) override;
  void outcome(const cluster::Outcome& outcome, Time now) override;

 private:
  enum Result : std::uint8_t { kBid, kDecline, kWouldDecline };
  static constexpr std::array kResults{"bid", "decline", "would_decline"};
  // In the order of cluster::Outcome::Kind.
  static constexpr std::array kOutcomes{"won",           "lost",        "expired", "evicted",
                                        "foreign_lease", "lease_ended", "on_plan", "off_plan"};

  std::array<std::uint64_t, kResults.size()> results_{};
  std::array<std::uint64_t, policy::kReasonCodes> reasons_{};
  std::array<std::uint64_t, kOutcomes.size()> outcomes_{};
  Time last_order_;
};

}  // namespace bidgate::daemon
