// A reserve gives up CPU income now, for GPU income that may come. docs/rules.md has the reasoning.
// Its amounts are estimates and never enter a price, so floating point will do.

#include "bidgate/policy/forecast.h"

#include <cmath>

namespace bidgate::policy {
namespace {

constexpr std::array kFollowed{Resource::Cpu, Resource::Memory, Resource::EphemeralStorage};
// Amounts are rounded to these, so that they read well and do not flicker.
constexpr Resources kSteps{kMillisPerCpu / 10, kGibibyte / 4, kGibibyte / 4};

constexpr std::size_t kRecentLeases = 200;
constexpr std::ptrdiff_t kLeasesPerOwner = 2;
// The starting amounts weigh as much as this many leases.
constexpr double kStartingWeight = 10;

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
  return static_cast<double>(amount.attos()) / Decimal::kOne;
}

double usd_per_month(const Resources& amounts, const Pricing& pricing) {
  return usd(pricing.cpu) * static_cast<double>(amounts.cpu_millis) / kMillisPerCpu +
         usd(pricing.memory) * static_cast<double>(amounts.memory_bytes) / kGibibyte +
         usd(pricing.ephemeral_storage) * static_cast<double>(amounts.ephemeral_storage_bytes) /
             kGibibyte;
}

Resources scaled(const Resources& amounts, double factor) {
  Resources result;
  for (const Resource resource : kFollowed) {
    result[resource] = std::llround(static_cast<double>(amounts[resource]) * factor);
  }
  return result;
}

Resources rounded(Resources amounts) {
  for (const Resource resource : kFollowed) {
    const std::int64_t step = kSteps[resource];
    amounts[resource] = std::min((amounts[resource] + step / 2) / step * step, kMaxAmount);
  }
  return amounts;
}

struct Sizes {
  Resources mean;
  Resources spread;  // The mean distance from the mean, which one odd lease moves little.
};

Sizes sizes_of(const std::vector<PaidLease>& leases) {
  const double each = 1 / static_cast<double>(std::max<std::size_t>(leases.size(), 1));
  Resources total;
  for (const PaidLease& lease : leases) total += lease.per_gpu;
  const Resources mean = scaled(total, each);
  Resources above;
  for (const PaidLease& lease : leases) above += (lease.per_gpu - mean).at_least_zero();
  return {mean, scaled(above, 2 * each)};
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
  if (std::ranges::find(leases, lease.name, &PaidLease::name) != leases.end()) return false;
  if (std::ranges::count(leases, lease.owner, &PaidLease::owner) >= kLeasesPerOwner) {
    const auto oldest = std::ranges::find(leases, lease.owner, &PaidLease::owner);
    if (lease < *oldest) return false;
    leases.erase(oldest);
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

GpuForecast forecast(const GpuHistory& history, std::int64_t gpus, Decimal rate,
                     const Pricing& pricing, Time now) {
  const double chance = chance_of_a_lease(history, gpus, now);
  const double earns = chance * usd(rate);

  // Littlewood's rule: keep one more unit while the sale that it saves, times its chance, is worth
  // more than the unit. Large leases thin out about exponentially, which gives the logarithm.
  constexpr double kCent = 0.01;
  const auto [mean, spread] = sizes_of(history.leases);
  const double margin = std::log1p(earns / std::max(usd_per_month(spread, pricing), kCent));
  const auto leases = static_cast<double>(history.leases.size());
  const auto learnt = [&](const Resources& seen) {
    const double trust = leases / (leases + kStartingWeight);
    return rounded(scaled(seen, trust) + scaled(kStartingReserve, 1 - trust));
  };
  GpuForecast result{.model = history.model,
                     .leases = std::ssize(history.leases),
                     .leased_percent = std::llround(100 * chance),
                     .quiet_days = history.leased > 0 ? 0 : days_between(history.changed, now),
                     .wanted = chance >= kWantedFrom,
                     .typical = learnt(mean),
                     .ample = learnt(mean + scaled(spread, margin))};

  result.worth_keeping = result.ample;
  if (const std::int64_t days = days_between(history.first_seen, now); days > 0) {
    const double months = static_cast<double>(std::min(days, kLastFadingDay)) / kMonthDays;
    const double stake = std::max(kStake * earns, kFirstStake / months * usd(rate));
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
  for (const Resource resource : kFollowed) whole[resource] = whole[resource] * kMonthDays / days;
  return whole;
}

}  // namespace bidgate::policy
