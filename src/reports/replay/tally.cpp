#include "tally.h"

#include <algorithm>
#include <set>

#include "bidgate/journal/ledger_entries.h"
#include "bidgate/policy/reserve.h"

namespace bidgate::reports {

// In two parts, so that it is exact and stays within 128 bits.
Decimal paid_for(Duration time, Decimal usd_per_month) {
  constexpr Duration kMonth = journal::kPricedMonth;
  const Int128 attos = usd_per_month.attos();
  return Decimal::from_attos(attos / kMonth.count()) * time.count() +
         Decimal::from_attos(attos % kMonth.count() * time.count() / kMonth.count());
}

policy::GpuReserve yardstick_for(const policy::GpuReserve& reserve) {
  policy::GpuReserve yardstick = reserve;
  yardstick.adaptive = false;
  if (yardstick.each == Resources{}) {
    yardstick.each = reserve.adaptive ? policy::kStartingReserve : kUsualReserve;
  }
  return yardstick;
}

journal::Answered answer_of(const policy::Decision& decision, const policy::ClusterView& view) {
  journal::Answered answer{
      {}, decision.bid, {}, decision.price, journal::by_name(decision.placement, view)};
  for (const policy::Reason& reason : decision.reasons) answer.codes.push_back(reason.code);
  return answer;
}

void count(Results& results, const Order& order, const journal::Answered& answer) {
  ++results.orders;
  if (answer.bid) {
    ++results.bids;
    results.gpu_bids += asks_for_gpus(order) ? 1 : 0;
    return;
  }
  for (const policy::ReasonCode code : std::set(answer.codes.begin(), answer.codes.end())) {
    ++results.declines[code];
  }
}

void earn(Results& results, const PaidLease& lease, Time end) {
  const Duration ran = std::min(lease.to.value_or(end), end) - lease.from;
  const Decimal paid = paid_for(std::max(ran, Duration{}), lease.usd_per_month);
  ++results.leases;
  results.revenue_usd += paid;
  if (!lease.to || *lease.to > end) results.usd_per_month += lease.usd_per_month;
  if (!lease.has_gpus) return;
  ++results.gpu_leases;
  results.gpu_revenue_usd += paid;
}

void Meter::measure(Results& results, const policy::ClusterView& view, double weight) {
  const policy::Rooms rooms(view, reserves_);
  Resources leased;
  double stranded = 0;
  for (const policy::NodeView& node : view.nodes) {
    leased += node.leased;
    if (!node.eligible() || node.idle_gpus() == 0) continue;
    policy::NodeView unheld = node;
    unheld.forget_holds();
    stranded += policy::stranded_gpus(rooms.of(unheld)).approximate();
  }
  weights_ += weight;
  const double share = weights_ > 0 ? weight / weights_ : 1;
  const auto add = [&](Level& level, double value) {
    level.mean += (value - level.mean) * share;
    level.at_end = value;
  };
  add(results.gpus_leased, static_cast<double>(leased.gpus));
  add(results.cpus_leased, static_cast<double>(leased.cpu_millis) / kMillisPerCpu);
  add(results.gpus_stranded, stranded);
}

}  // namespace bidgate::reports
