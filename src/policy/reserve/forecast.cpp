// A reserve gives up CPU income now, for GPU income that may come. docs/rules.md has the reasoning.
// Its amounts are estimates and never enter a price, so floating point will do.

#include "bidgate/policy/forecast.h"

#include <cmath>
#include <numeric>

namespace bidgate::policy {
namespace {

// Amounts are rounded to these, so that they read well and do not flicker.
constexpr Resources kSteps{kMillisPerCpu / 10, kGibibyte / 4, kGibibyte / 4};

constexpr std::size_t kRecentLeases = 100;
// The starting amounts weigh as much as this many leases.
constexpr double kStartingWeight = 10;
// The least and the most of the leases that a reserve is sized for.
constexpr double kHalf = 0.5;
constexpr double kMostCovered = 0.9;
// A reserve shuts out work that is short of CPU or of memory, and seldom of both.
constexpr double kForgone = 0.6;

constexpr double kSecondsPerDay = 86'400;
constexpr double kMemorySeconds = 60 * kSecondsPerDay;
constexpr std::int64_t kMonthDays = 30;
// A reserve that faded to nothing would shut out the very leases that show demand to be back.
constexpr std::int64_t kLastFadingDay = 8 * kMonthDays;
// A reserve may cost this part of what its GPU earns.
constexpr double kStake = 0.75;
// However little that is, it may cost this part of the card's price, divided by the months known.
constexpr double kFirstStake = 1.0 / 12;
// Below this, the GPUs that an order strands would most likely have stayed idle.
constexpr double kWantedFrom = 0.5;

double seconds_between(Time from, Time to) {
  return to <= from ? 0 : std::chrono::duration<double>(to - from).count();
}

std::int64_t days_between(Time from, Time to) {
  return static_cast<std::int64_t>(seconds_between(from, to) / kSecondsPerDay);
}

// What a stretch of time that ends now counts for.
double remembered(double seconds) {
  return -kMemorySeconds * std::expm1(-seconds / kMemorySeconds);
}

double leased_seconds_at(const GpuHistory& history, Time now) {
  const double since = seconds_between(history.changed, now);
  return static_cast<double>(history.leased_seconds) * std::exp(-since / kMemorySeconds) +
         static_cast<double>(history.leased) * remembered(since);
}

// The share of the GPUs that is leased: now, or on average lately if that is more.
double chance_of_a_lease(const GpuHistory& history, std::int64_t gpus, Time now) {
  now = std::max(now, history.changed);
  const double known = std::max(remembered(seconds_between(history.first_seen, now)), 1.0);
  const double leased =
      std::max(leased_seconds_at(history, now) / known, static_cast<double>(history.leased));
  return std::min(leased / static_cast<double>(std::max<std::int64_t>(gpus, 1)), 1.0);
}

double usd(Decimal amount) {
  return static_cast<double>(amount.attos()) / static_cast<double>(Decimal::kOne);
}

double usd_per_month(const Resources& amounts, const Pricing& pricing) {
  return usd(pricing.cpu) * static_cast<double>(amounts.cpu_millis) / kMillisPerCpu +
         usd(pricing.memory) * static_cast<double>(amounts.memory_bytes) / kGibibyte +
         usd(pricing.ephemeral_storage) * static_cast<double>(amounts.ephemeral_storage_bytes) /
             kGibibyte;
}

Resources scaled(const Resources& amounts, double factor) {
  Resources result;
  for (const Resource resource : kReserved) {
    result[resource] = std::llround(static_cast<double>(amounts[resource]) * factor);
  }
  return result;
}

Resources rounded(Resources amounts) {
  for (const Resource resource : kReserved) {
    const std::int64_t step = kSteps[resource];
    amounts[resource] = std::min((amounts[resource] + step / 2) / step * step, kMaxAmount);
  }
  return amounts;
}

// What this share of the leases stay within. The largest never counts, so no one owner sets it.
Resources covering(double share, const std::vector<PaidLease>& leases, const Resources& most) {
  // Sizes come in steps, such as 8 and 16 CPU. The mean of a band does not jump between them.
  constexpr double kBand = 0.08;
  const auto count = static_cast<double>(leases.size());
  const auto last =
      static_cast<std::ptrdiff_t>(std::min(std::ceil((share + kBand) * count), count - 1));
  const auto first = std::min(static_cast<std::ptrdiff_t>((share - kBand) * count), last - 1);
  Resources amounts;
  std::vector<std::int64_t> sizes(leases.size());
  for (const Resource resource : kReserved) {
    std::ranges::transform(leases, sizes.begin(), [&](const PaidLease& lease) {
      return std::min(lease.per_gpu[resource], most[resource]);
    });
    std::ranges::sort(sizes);
    amounts[resource] = std::reduce(sizes.begin() + first, sizes.begin() + last) / (last - first);
  }
  return amounts;
}

// Sets the forecast's typical and ample amounts, from two leases or more.
void size_up(GpuForecast& forecast, const std::vector<PaidLease>& leases, const Resources& most,
             double earns, const Pricing& pricing) {
  constexpr double kCent = 0.01;
  const Resources median = covering(kHalf, leases, most);
  // Littlewood's rule: keep more while the sale that it saves, times its chance, is worth more.
  const double share = 1 - kForgone * usd_per_month(median, pricing) / std::max(earns, kCent);
  // A lease that would not fit is never seen, so the few that are seen err on the small side.
  const auto count = static_cast<double>(leases.size());
  const Resources large = scaled(covering(std::clamp(share, kHalf, kMostCovered), leases, most),
                                 1 + 2 / std::sqrt(count));

  const double trust = count / (count + kStartingWeight);
  const auto learnt = [&](const Resources& seen) {
    return rounded(scaled(seen.at_most(most), trust) + scaled(kStartingReserve, 1 - trust));
  };
  forecast.leases = std::ssize(leases);
  forecast.typical = learnt(median);
  forecast.ample = learnt(large);
}

}  // namespace

void GpuHistory::set_leased(std::int64_t gpus, Time now) {
  if (gpus == leased) return;
  leased_seconds =
      std::llround(std::min(leased_seconds_at(*this, now), static_cast<double>(kMaxAmount)));
  leased = gpus;
  changed = now;
}

bool GpuHistory::add(const PaidLease& lease) {
  if (leases.size() >= kRecentLeases && lease < leases.front()) return false;
  const auto earlier = std::ranges::find(leases, lease.owner, &PaidLease::owner);
  if (earlier != leases.end()) {
    if (earlier->name == lease.name || lease < *earlier) return false;
    leases.erase(earlier);
  }
  leases.insert(std::ranges::upper_bound(leases, lease), lease);
  if (leases.size() > kRecentLeases) leases.erase(leases.begin());
  return true;
}

bool GpuHistory::valid() const {
  constexpr Resources kLargest{kMaxAmount, kMaxAmount, kMaxAmount};
  const auto in_range = [&](const PaidLease& lease) {
    return Resources{}.fits_in(lease.per_gpu) && lease.per_gpu.fits_in(kLargest);
  };
  return std::min(first_seen, changed) >= Time{} && std::min(leased, leased_seconds) >= 0 &&
         leases.size() <= kRecentLeases && std::ranges::all_of(leases, in_range);
}

GpuForecast forecast(const GpuHistory& history, const GpuSupply& supply, const Pricing& pricing,
                     Time now) {
  const double chance = chance_of_a_lease(history, supply.gpus, now);
  const double earns = chance * usd(supply.rate);
  GpuForecast result{.model = history.model,
                     .leased_percent = std::llround(100 * chance),
                     .quiet_days = history.leased > 0 ? 0 : days_between(history.changed, now),
                     .wanted = chance >= kWantedFrom};
  if (history.leases.size() > 1) size_up(result, history.leases, supply.share, earns, pricing);

  result.worth_keeping = result.ample;
  if (const std::int64_t days = days_between(history.first_seen, now); days > 0) {
    const double months = static_cast<double>(std::min(days, kLastFadingDay)) / kMonthDays;
    const double stake = std::max(kStake * earns, kFirstStake / months * usd(supply.rate));
    const double cost = usd_per_month(result.ample, pricing);
    if (cost > stake) result.worth_keeping = rounded(scaled(result.ample, stake / cost));
  }
  return result;
}

Resources most_kept(Resources whole, const GpuForecast& forecast) {
  // Disk is too cheap for its price to be a limit, and every order needs some.
  whole.ephemeral_storage_bytes -= whole.ephemeral_storage_bytes / 4;
  // While no GPU is leased, the rest of the node is all the income that there is.
  if (forecast.quiet_days <= kMonthDays) return whole;
  const std::int64_t days = std::min(forecast.quiet_days, kLastFadingDay);
  for (const Resource resource : kReserved) whole[resource] = whole[resource] * kMonthDays / days;
  return whole;
}

}  // namespace bidgate::policy
