#include "odds.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace bidgate::history {
namespace {

std::size_t kind_of(const Order& order) {
  const Resources total = reservation_totals(order);
  if (total.gpus == 0) return static_cast<std::size_t>(OrderKind::CpuOnly);
  return static_cast<std::size_t>(total.cpu_millis / total.gpus < kMillisPerCpu ? OrderKind::Probe
                                                                                : OrderKind::Gpu);
}

struct Tally {
  std::int64_t bids = 0;
  std::int64_t won = 0;
  std::int64_t ended = 0;
  double leased_us = 0;

  // Leases that still run count with their time so far, or the estimate would be too short.
  Odds odds() const {
    constexpr double kLongestUs = 1e16;
    Odds result{bids, bids == 0 ? 0 : static_cast<double>(won) / static_cast<double>(bids), {}};
    if (ended > 0) {
      const double mean = std::min(leased_us / static_cast<double>(ended), kLongestUs);
      result.lease_lasts = Duration(static_cast<std::int64_t>(mean));
    }
    return result;
  }
};

}  // namespace

Assumptions assume(const Journal& journal, Time since, std::optional<double> win_rate,
                   const Progress& progress) {
  Assumptions assumptions{.since = std::max(since, journal.start())};
  constexpr auto kProbe = static_cast<std::size_t>(OrderKind::Probe);
  std::array<Tally, 3> by_kind;
  Tally real;  // All but the probes.
  const auto visit = [&](Time /*time*/, const Answered& answer) {
    ++assumptions.orders;
    assumptions.leases += answer.lease ? 1 : 0;
    if (answer.hold == 0) return;
    const auto count = [&](Tally& tally) {
      ++tally.bids;
      if (!answer.lease) return;
      ++tally.won;
      tally.ended += answer.lease->ended ? 1 : 0;
      tally.leased_us += static_cast<double>(
          (answer.lease->ended.value_or(journal.end()) - answer.lease->started).count());
    };
    const std::size_t kind = kind_of(answer.order);
    count(by_kind.at(kind));
    if (kind != kProbe) count(real);
  };
  journal.orders(since, visit, progress);

  for (std::size_t kind = 0; kind < by_kind.size(); ++kind) {
    Odds& odds = assumptions.odds.at(kind);
    odds = (by_kind.at(kind).bids > 0 || kind == kProbe ? by_kind.at(kind) : real).odds();
    if (win_rate && kind != kProbe) odds.win_rate = *win_rate;
  }

  assumptions.yardstick =
      yardstick_for(config::parse_settings(journal.rules()).reserve.per_idle_gpu);
  return assumptions;
}

const Odds& odds_for(const Order& order, const Assumptions& assumptions) {
  return assumptions.odds.at(kind_of(order));
}

// Steps of the golden ratio spread more evenly than random draws, so even a few orders win close to
// their rate.
double luck_of(std::int64_t order_number) {
  return std::fmod(static_cast<double>(order_number) * std::numbers::phi, 1.0);
}

}  // namespace bidgate::history
