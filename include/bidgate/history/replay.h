#pragma once

// The recorded orders through the real policy again, under their own rules or others.

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bidgate/config/config.h"
#include "bidgate/history/journal.h"

namespace bidgate::history {

// Orders whose bids fare alike. A probe asks for GPUs with less than a CPU each, as price pages do.
enum class OrderKind : std::uint8_t { CpuOnly, Gpu, Probe };

// What becomes of a bid that was never made.
struct Odds {
  std::int64_t bids = 0;  // The recorded ones behind the rate.
  double win_rate = 0;
  std::optional<Duration> lease_lasts;  // If none has ended, to the journal's end.
};

struct Assumptions {
  Time since;
  std::int64_t orders = 0;
  std::int64_t leases = 0;
  std::array<Odds, 3> odds;  // By OrderKind.
  // Every run counts stranded GPUs against this. Each by its own, no reserve would strand none.
  policy::GpuReserve yardstick;
  // Whether a recorded list or feed counts even if the config has none.
  bool every_source = false;
};

// `win_rate` replaces the journal's own, except for probes.
Assumptions assume(const Journal& journal, Time since, std::optional<double> win_rate,
                   const Progress& progress = {});

struct Level {
  double mean = 0;  // Over time.
  double at_end = 0;
};

struct Results {
  std::int64_t bids = 0;
  std::int64_t gpu_bids = 0;
  std::map<policy::ReasonCode, std::int64_t> declines;
  std::int64_t leases = 0;
  std::int64_t assumed_leases = 0;  // Of those, the ones that never ran.
  Level gpus_leased;
  Level gpus_stranded;
  Level cpus_leased;
  Decimal revenue_usd;    // What those leases paid, up to the journal's end.
  Decimal usd_per_month;  // Of those that still run then.

  // Against the recorded decisions.
  std::int64_t newly_bid = 0;
  std::int64_t newly_declined = 0;
  std::int64_t repriced = 0;
  std::int64_t otherwise_changed = 0;  // Other reasons, or other nodes.

  std::int64_t differences() const {
    return newly_bid + newly_declined + repriced + otherwise_changed;
  }
};

// The recorded figures. Each decision is worked out again under the rules of its time, and any
// that comes out otherwise is counted as a difference.
Results what_happened(const Journal& journal, const Assumptions& assumptions,
                      const Progress& progress = {});

Results what_if(const Journal& journal, const Assumptions& assumptions, const config::Config& other,
                const Progress& progress = {});

struct Sweep {
  struct Step {
    Resources per_idle_gpu;
    Results results;
  };

  std::vector<Step> steps;  // In rising order.
  std::size_t current = 0;
  // The most revenue. Of those within 1% of it, the nearest to the current. None without leases.
  std::optional<std::size_t> recommended;
};

// Tries the config with smaller and larger amounts in reserve.per_idle_gpu.
Sweep sweep_reserve(const Journal& journal, const Assumptions& assumptions,
                    const config::Config& config, const Progress& progress = {});

// The cluster as it last was. Throws InputError if the journal never saw one.
policy::ClusterView last_view(const Journal& journal, const Progress& progress = {});

// The part of `whole` that is step `step` of `steps`.
Progress part_of(const Progress& whole, std::size_t step, std::size_t steps);

}  // namespace bidgate::history
