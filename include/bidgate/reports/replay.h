#pragma once

// The recorded orders through the real policy again, under their own rules or others.

#include <array>
#include <cstdint>
#include <optional>
#include <unordered_map>

#include "bidgate/config/config.h"
#include "bidgate/journal/journal.h"
#include "bidgate/reports/results.h"

namespace bidgate::reports {

// Orders whose bids fare alike. A probe asks for GPUs with less than a CPU each, as price pages do.
enum OrderKind : std::uint8_t { CpuOnlyOrder, GpuOrder, PriceProbe };

// What becomes of a bid that was never made.
struct Odds {
  std::int64_t bids = 0;  // The recorded ones behind the rate.
  double win_rate = 0;
  std::optional<Duration> lease_lasts;  // If none has ended, to the journal's end.
};

struct Assumptions {
  Time since;
  std::int64_t orders = 0;  // In the period.
  Results earlier;          // What the leases from bids before the period add to it.

  // These go by the whole journal, since a short period has too few bids and no long lease.
  std::int64_t leases = 0;
  // The most that an owner has paid a month for an order, by a hash of the two.
  std::unordered_map<std::size_t, Decimal> most_paid;
  std::array<Odds, 3> odds;      // By OrderKind.
  policy::GpuReserve yardstick;  // Every run counts stranded GPUs against this.
  // Whether a recorded list or feed counts even if the config has none.
  bool every_source = false;
};

// `win_rate` replaces the journal's own, except for probes.
Assumptions assume(const journal::Journal& journal, Time since, std::optional<double> win_rate,
                   const journal::Progress& progress = {});

// The recorded figures. Each decision is worked out again under the rules of its time, and any
// that comes out otherwise is counted as a difference.
Results what_happened(const journal::Journal& journal, const Assumptions& assumptions,
                      const journal::Progress& progress = {});

Results what_if(const journal::Journal& journal, const Assumptions& assumptions,
                const config::Config& other, const journal::Progress& progress = {});

// Tries the config with each step's reserve.per_idle_gpu.
Sweep sweep_reserve(const journal::Journal& journal, const Assumptions& assumptions,
                    const config::Config& config, const journal::Progress& progress = {});

// The cluster as it last was. Throws InputError if the journal never saw one.
policy::ClusterView last_view(const journal::Journal& journal,
                              const journal::Progress& progress = {});

// The part of `whole` that is step `step` of `steps`.
journal::Progress part_of(const journal::Progress& whole, std::size_t step, std::size_t steps);

}  // namespace bidgate::reports
