#include "bidgate/reports/demand.h"

#include <algorithm>

namespace bidgate::reports {
namespace {

constexpr std::int64_t kStretches = 48;
// Tenants name the models, so there could be any number.
constexpr std::size_t kMaxModels = 32;

std::vector<std::int64_t> doubling(std::int64_t from, std::int64_t to) {
  std::vector<std::int64_t> steps;
  for (; from <= to; from *= 2) steps.push_back(from);
  return steps;
}

std::vector<Histogram> empty_histograms() {
  const std::vector<std::int64_t> cpus = doubling(250, 256 * kMillisPerCpu);
  const std::vector<std::int64_t> bytes = doubling(256 * kMebibyte, 1024 * kGibibyte);
  std::vector<Histogram> all{
      {"cpu_per_replica", "CPU per replica", Resource::Cpu, cpus},
      {"memory_per_replica", "Memory per replica", Resource::Memory, bytes},
      {"gpus_per_replica", "GPUs per replica", Resource::Gpu, {0, 1, 2, 3, 4, 5, 6, 7, 8}},
      {"cpu_per_gpu", "CPU per GPU", Resource::Cpu, cpus},
      {"memory_per_gpu", "Memory per GPU", Resource::Memory, bytes}};
  for (Histogram& histogram : all) histogram.replicas.resize(histogram.up_to.size() + 1);
  return all;
}

void count_replicas(std::vector<Histogram>& histograms, const Order& order,
                    std::int64_t Series::* series) {
  for (const Service& service : order.services) {
    const Resources each = replica_request(service, {});
    const auto count = [&](Histogram& histogram, std::int64_t per) {
      const std::int64_t amount = (each[histogram.unit] + per - 1) / per;
      const auto bucket =
          std::ranges::lower_bound(histogram.up_to, amount) - histogram.up_to.begin();
      histogram.replicas[static_cast<std::size_t>(bucket)].*series += service.count;
    };
    for (Histogram& histogram : histograms) {
      if (!histogram.name.ends_with("_per_gpu")) {
        count(histogram, 1);
      } else if (each.gpus > 0) {
        count(histogram, each.gpus);
      }
    }
  }
}

// Rounded up to 1, 1.2, 1.5, 2 and so on, times a power of ten.
std::int64_t price_step(Int128 cents) {
  constexpr std::int64_t kMostScale = 1'000'000'000'000;
  for (std::int64_t scale = 1; scale <= kMostScale; scale *= 10) {
    for (const std::int64_t step : {10, 12, 15, 20, 25, 30, 40, 50, 60, 80}) {
      if (cents <= step * scale) return step * scale;
    }
  }
  return 100 * kMostScale;
}

void count_bid(std::map<std::string, WinRates>& win_rates, const journal::Answered& answer) {
  const Resources total = reservation_totals(answer.order);
  std::string model;
  for (const Service& service : answer.order.services) {
    if (service.gpus == 0) continue;
    const bool named = service.cards.size() == 1 && !service.cards.front().model.empty();
    const std::string own = named ? service.cards.front().model : "any";
    model = model.empty() || model == own ? own : "mixed";
  }
  if (win_rates.size() >= kMaxModels && !model.empty() && !win_rates.contains(model))
    model = "other";

  const Int128 cents = answer.price->usd_per_month.attos() / (Decimal::kOne / 100);
  const Int128 thousandths = total.gpus > 0 ? Int128{total.gpus} * 1000 : total.cpu_millis;
  if (thousandths == 0) return;
  WinRate& rate = win_rates[model][price_step((cents * 1000 + thousandths - 1) / thousandths)];
  ++rate.bids;
  rate.won += answer.lease ? 1 : 0;
}

std::array<double, 3> charted(const Resources& amounts) {
  return {static_cast<double>(amounts.cpu_millis), static_cast<double>(amounts.memory_bytes),
          static_cast<double>(amounts.gpus)};
}

void add_use(const journal::Journal& journal, DemandReport& report) {
  const Duration stretch = (report.to - report.from) / kStretches + Duration(1);
  std::map<journal::NodeSize, double> samples;  // In each size's last point.
  journal.use(report.from, [&](Time time, const std::vector<journal::SizeUse>& sizes) {
    const Time start = report.from + (std::min(time, report.to) - report.from) / stretch * stretch;
    for (const journal::SizeUse& use : sizes) {
      std::vector<UsePoint>& points = report.use[use.size];
      double& count = samples[use.size];
      if (points.empty() || points.back().time < start) {
        points.push_back({start});
        count = 0;
      }
      ++count;
      const auto mix = [&](double& mean, double value) { mean += (value - mean) / count; };
      UsePoint& point = points.back();
      mix(point.nodes, static_cast<double>(use.nodes));
      for (std::size_t at = 0; at < point.allocatable.size(); ++at) {
        mix(point.allocatable.at(at), charted(use.allocatable).at(at));
        mix(point.requested.at(at), charted(use.requested).at(at));
      }
    }
  });
}

}  // namespace

DemandReport report_demand(const journal::Journal& journal, Time since,
                           const journal::Progress& progress) {
  DemandReport report;
  report.from = std::max(since, journal.start());
  report.to = std::max(report.from, journal.end());
  report.orders_lost = journal.orders_lost(since);
  report.histograms = empty_histograms();

  const auto count = [&](const journal::Answered& answer, std::int64_t Series::* series) {
    count_replicas(report.histograms, answer.order, series);
    for (auto code = answer.codes.begin(); code != answer.codes.end(); ++code) {
      if (std::find(answer.codes.begin(), code, *code) == code) ++(report.declines[*code].*series);
    }
  };
  const auto count_order = [&](Time /*time*/, const journal::Answered& answer) {
    ++report.orders;
    count(answer, &Series::asked);
    report.bids += answer.bid ? 1 : 0;
    // A request with no owner is no order on the chain, and cannot be won.
    if (answer.hold != 0 && answer.bid) count_bid(report.win_rates, answer);
    if (!answer.lease) return;
    ++report.leases;
    count(answer, &Series::leased);
  };
  journal.orders(since, count_order, progress);
  journal.declined_checks(since, [&](Time /*time*/, const journal::Answered& answer) {
    ++report.declined_checks;
    count(answer, &Series::declined_checks);
  });
  add_use(journal, report);
  return report;
}

}  // namespace bidgate::reports
