#include "bidgate/api/demand.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace bidgate::api {
namespace {

Counts counts_of(const reports::Series& series) {
  return {series.asked, series.leased, series.declined_checks};
}

Bucket bucket_of(const reports::Histogram& histogram, std::size_t at) {
  const bool beyond = at == histogram.up_to.size();
  const std::int64_t bound = histogram.up_to[beyond ? at - 1 : at];
  const std::string label =
      histogram.unit == Resource::Gpu
          ? fmt::format("{}{}", beyond ? ">" : "", bound)
          : (beyond ? ">" : "<=") +
                (histogram.unit == Resource::Cpu ? format_cpus(bound) : format_bytes(bound));
  return {label, {beyond ? std::nullopt : std::optional(bound)}, counts_of(histogram.replicas[at])};
}

Histogram histogram_of(const reports::Histogram& whole) {
  const auto empty = [&](std::size_t at) {
    return whole.replicas[at].asked + whole.replicas[at].declined_checks == 0;
  };
  std::size_t first = 0;
  std::size_t end = whole.replicas.size();
  while (first < end && empty(first)) ++first;
  while (end > first && empty(end - 1)) --end;

  Histogram histogram{std::string(whole.name), std::string(whole.title)};
  for (std::size_t at = first; at < end; ++at) histogram.buckets.push_back(bucket_of(whole, at));
  return histogram;
}

WinRates win_rates_of(const std::string& model, const reports::WinRates& by_cents) {
  WinRates rates = model.empty() ? WinRates{"cpu"} : WinRates{"gpu", model};
  for (const auto& [cents, rate] : by_cents) {
    rates.prices.push_back(
        {{Decimal::from_attos(Decimal::kOne / 100) * cents}, rate.bids, rate.won});
  }
  return rates;
}

std::string name_of_size(const journal::NodeSize& size) {
  if (size == journal::NodeSize{}) return "other sizes";
  std::string name = fmt::format("{} CPU, {}Gi", size.cpus, size.memory_gib);
  if (size.gpus > 0)
    name += fmt::format(", {} {}", size.gpus, size.gpu_model.empty() ? "GPU" : size.gpu_model);
  return name;
}

SizeUse use_of(const journal::NodeSize& size, const std::vector<reports::UsePoint>& points) {
  const auto rounded = [](const std::array<double, 3>& mean) -> MeanAmounts {
    return {std::llround(mean[0]), std::llround(mean[1]), std::round(mean[2] * 100) / 100};
  };
  SizeUse use{name_of_size(size)};
  for (const auto& [time, nodes, allocatable, requested] : points) {
    use.points.push_back({time, std::llround(nodes), rounded(allocatable), rounded(requested)});
  }
  return use;
}

}  // namespace

Demand demand_of(const reports::DemandReport& report) {
  Demand demand{
      .from = report.from,
      .to = report.to,
      .orders = report.orders,
      .bids = report.bids,
      .declined = report.orders - report.bids,
      .leases = report.leases,
      .declined_checks = report.declined_checks,
      .orders_not_recorded = report.orders_lost,
      .notes = {
          "Orders that fit nowhere never reach the hook, so they are missing here. Declined quick "
          "checks hint at them.",
          "Asked counts every order, price probes and spam too. Only what was leased is paid "
          "for."}};
  if (report.orders_lost > 0) {
    demand.notes.push_back(fmt::format(
        "{} more orders came while the journal could not be written.", report.orders_lost));
  }
  for (const auto& whole : report.histograms) demand.histograms.push_back(histogram_of(whole));
  for (const auto& [code, series] : report.declines) {
    demand.declines.push_back({std::string(name_of(code)), counts_of(series)});
  }
  std::ranges::stable_sort(demand.declines, std::greater{},
                           [](const Declines& row) { return row.counts.asked; });
  for (const auto& [model, rates] : report.win_rates) {
    demand.win_rates.push_back(win_rates_of(model, rates));
  }
  for (const auto& [size, points] : report.use) demand.node_sizes.push_back(use_of(size, points));
  return demand;
}

}  // namespace bidgate::api
