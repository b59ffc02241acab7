#pragma once

// Faults of the provider that only the chain shows.

#include <algorithm>
#include <chrono>
#include <cstdint>

#include "bidgate/model/time.h"

namespace bidgate::chain {

// The bad cases since the last good one. A case is known to be bad only after a wait, so each is
// dated by when it began.
struct Streak {
  std::int64_t length = 0;
  std::int64_t total = 0;  // Of all streaks.
  Time last_bad;
  Time last_good;

  void good(Time began) {
    last_good = std::max(last_good, began);
    if (began >= last_bad) length = 0;
  }
  void bad(Time began) {
    ++total;
    if (began < last_good) return;
    ++length;
    last_bad = began;
  }
  // One case may be chance, and is forgotten sooner.
  bool lasts(std::int64_t at_least, Time now) const {
    return length >= at_least && now - last_bad < std::chrono::hours(length > 1 ? 24 : 1);
  }
};

struct Symptoms {
  Streak missing_bids;  // The hook gave a price, and no bid appeared.
  Streak unasked_bids;
  Streak unexplained;  // Orders that pass the provider's checks, and never reached the hook.
  Streak unaudited;    // Orders that fail only for an auditor.
};

}  // namespace bidgate::chain
