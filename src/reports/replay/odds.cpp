#include "odds.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "bidgate/akash/order_json.h"
#include "tally.h"

namespace bidgate::reports {
namespace {

OrderKind kind_of(const Order& order) {
  const Resources total = reservation_totals(order);
  if (total.gpus == 0) return CpuOnlyOrder;
  return total.cpu_millis / total.gpus < kMillisPerCpu ? PriceProbe : GpuOrder;
}

std::size_t owner_and_size(const Order& order) {
  return std::hash<std::string>{}(akash::order_json({order.services}) + order.owner);
}

// Of what the leases took for each GPU. Nothing if they are too few to tell.
Resources median_of(std::vector<Resources> per_gpu) {
  if (!policy::Demand{.gpu_leases = std::ssize(per_gpu)}.telling()) return {};
  const auto median = [&](std::int64_t Resources::* amount) {
    const auto middle = per_gpu.begin() + std::ssize(per_gpu) / 2;
    std::ranges::nth_element(per_gpu, middle, {}, amount);
    return (*middle).*amount;
  };
  return {median(&Resources::cpu_millis), median(&Resources::memory_bytes)};
}

// Its price was agreed before the period, so every config earns the same from it.
void count_earlier(const journal::Answered& won, Time end, Assumptions& assumptions) {
  if (won.lease->ended.value_or(end) <= assumptions.since) return;
  earn(assumptions.earlier,
       {won.price->usd_per_month, asks_for_gpus(won.order),
        std::max(won.lease->started, assumptions.since), won.lease->ended},
       end);
  ++assumptions.earlier.earlier_leases;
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

Assumptions assume(const journal::Journal& journal, Time since, std::optional<double> win_rate,
                   const journal::Progress& progress) {
  Assumptions assumptions{.since = std::max(since, journal.start())};
  std::array<Tally, 3> by_kind;
  Tally real;  // All but the probes.
  std::vector<Resources> per_gpu;
  const auto visit = [&](Time time, const journal::Answered& answer) {
    assumptions.orders += time >= since ? 1 : 0;
    if (answer.lease) {
      ++assumptions.leases;
      if (const Resources total = reservation_totals(answer.order); total.gpus > 0) {
        per_gpu.push_back({total.cpu_millis / total.gpus, total.memory_bytes / total.gpus});
      }
      Decimal& most = assumptions.most_paid[owner_and_size(answer.order)];
      most = std::max(most, answer.price->usd_per_month);
      if (time < since) count_earlier(answer, journal.end(), assumptions);
    }
    if (answer.hold == 0) return;
    const auto count = [&](Tally& tally) {
      ++tally.bids;
      if (!answer.lease) return;
      ++tally.won;
      tally.ended += answer.lease->ended ? 1 : 0;
      tally.leased_us += static_cast<double>(
          (answer.lease->ended.value_or(journal.end()) - answer.lease->started).count());
    };
    const OrderKind kind = kind_of(answer.order);
    count(by_kind.at(kind));
    if (kind != PriceProbe) count(real);
  };
  journal.orders(Time::min(), visit, progress);

  for (std::size_t kind = 0; kind < by_kind.size(); ++kind) {
    Odds& odds = assumptions.odds.at(kind);
    odds = (by_kind.at(kind).bids > 0 || kind == PriceProbe ? by_kind.at(kind) : real).odds();
    if (win_rate && kind != PriceProbe) odds.win_rate = *win_rate;
  }

  policy::GpuReserve reserve = config::parse_settings(journal.rules()).reserve.per_idle_gpu;
  if (reserve.adaptive && reserve.each == Resources{}) reserve.each = median_of(std::move(per_gpu));
  assumptions.yardstick = yardstick_for(reserve);
  return assumptions;
}

const Odds& odds_for(const Order& order, const Assumptions& assumptions) {
  return assumptions.odds.at(kind_of(order));
}

// The tenant's next best offer is taken to lie evenly between a price that it accepts and twice
// that. So the chance falls in a straight line, and no rise earns more on average.
double chance_at(Decimal price, Decimal usual, const Order& order, const Assumptions& assumptions) {
  if (price <= usual) return 1;
  const auto paid = assumptions.most_paid.find(owner_and_size(order));
  const Decimal accepted =
      paid == assumptions.most_paid.end() ? usual : std::max(usual, paid->second);
  if (price <= accepted) return 1;
  const Decimal rise = price - accepted;
  if (rise >= accepted) return 0;
  return 1 - static_cast<double>(rise.attos()) / static_cast<double>(accepted.attos());
}

// Steps of the golden ratio spread more evenly than random draws, so even a few orders win close to
// their rate.
double luck_of(std::int64_t order_number) {
  return std::fmod(static_cast<double>(order_number) * std::numbers::phi, 1.0);
}

}  // namespace bidgate::reports
