#include "bidgate/reports/demand.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "bidgate/model/input_error.h"
#include "bidgate/reports/missed.h"

namespace bidgate::reports {
namespace {

using api::Counts;

constexpr std::int64_t kStretches = 48;
// Tenants name the models, so there could be any number.
constexpr std::size_t kMaxModels = 32;
constexpr std::size_t kMaxModelsTogether = 4;
constexpr const char* kBlindWithoutChain =
    "Orders that fit nowhere never reach the hook, so they are missing here. Declined checks "
    "on the public listener hint at them, and following the chain shows them.";

std::vector<std::int64_t> doubling(std::int64_t from, std::int64_t to) {
  std::vector<std::int64_t> steps;
  for (; from <= to; from *= 2) steps.push_back(from);
  return steps;
}

struct Histogram {
  const char* name;
  const char* title;
  Resource unit;
  std::vector<std::int64_t> up_to;  // Rising.
  bool per_gpu = false;
  std::vector<Counts> replicas = std::vector<Counts>(up_to.size() + 1);  // The last is the rest.
};

std::vector<Histogram> empty_histograms() {
  const std::vector<std::int64_t> cpus = doubling(250, 256 * kMillisPerCpu);
  const std::vector<std::int64_t> bytes = doubling(256 * kMebibyte, 1024 * kGibibyte);
  return {{"cpu_per_replica", "CPU per replica", Resource::Cpu, cpus},
          {"memory_per_replica", "Memory per replica", Resource::Memory, bytes},
          {"gpus_per_replica", "GPUs per replica", Resource::Gpu, {0, 1, 2, 3, 4, 5, 6, 7, 8}},
          {"cpu_per_gpu", "CPU per GPU", Resource::Cpu, cpus, true},
          {"memory_per_gpu", "Memory per GPU", Resource::Memory, bytes, true}};
}

void count_replicas(std::vector<Histogram>& histograms, const Order& order,
                    std::int64_t Counts::* series) {
  for (const Service& service : order.services) {
    const Resources each = replica_request(service, {});
    for (Histogram& histogram : histograms) {
      const std::int64_t per = histogram.per_gpu ? each.gpus : 1;
      if (per == 0) continue;
      const std::int64_t amount = (each[histogram.unit] + per - 1) / per;
      const auto bucket =
          std::ranges::lower_bound(histogram.up_to, amount) - histogram.up_to.begin();
      histogram.replicas[static_cast<std::size_t>(bucket)].*series += service.count;
    }
  }
}

api::Histogram labelled(const Histogram& histogram) {
  const bool gpus = histogram.unit == Resource::Gpu;
  const auto words = [&](std::int64_t bound) { return format_amount(histogram.unit, bound); };
  std::vector<api::Bucket> buckets;
  buckets.reserve(histogram.replicas.size());
  for (const std::int64_t bound : histogram.up_to) {
    buckets.push_back(
        {(gpus ? "" : "<=") + words(bound), {bound}, histogram.replicas[buckets.size()]});
  }
  buckets.push_back({">" + words(histogram.up_to.back()), {}, histogram.replicas.back()});

  const auto used = [](const api::Bucket& bucket) {
    return bucket.counts.asked + bucket.counts.declined_checks != 0;
  };
  buckets.erase(buckets.begin(), std::ranges::find_if(buckets, used));
  while (!buckets.empty() && !used(buckets.back())) buckets.pop_back();
  return {histogram.name, histogram.title, std::move(buckets)};
}

// By GPU model, with "" for orders without GPUs, and then by the most cents a month.
using WinRates = std::map<std::string, std::map<std::int64_t, api::WinRate>>;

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

// "a100", "a100 and h100", "any" if the order leaves it open, or empty without GPUs.
std::string models_in(const Order& order) {
  std::set<std::string_view> models;
  for (const Service& service : order.services) {
    if (service.gpus == 0) continue;
    const bool named = service.cards.size() == 1 && !service.cards.front().model.empty();
    models.insert(named ? std::string_view(service.cards.front().model) : "any");
  }
  return models.size() > kMaxModelsTogether ? "mixed" : fmt::to_string(fmt::join(models, " and "));
}

void count_bid(WinRates& win_rates, const journal::Answered& answer) {
  const Resources total = reservation_totals(answer.order);
  std::string model = models_in(answer.order);
  if (win_rates.size() >= kMaxModels && !model.empty() && !win_rates.contains(model))
    model = "other";

  const Int128 cents = answer.price->usd_per_month.attos() / (Decimal::kOne / 100);
  const Int128 thousandths = total.gpus > 0 ? Int128{total.gpus} * 1000 : total.cpu_millis;
  if (thousandths == 0) return;
  const std::int64_t step = price_step((cents * 1000 + thousandths - 1) / thousandths);
  api::WinRate& rate = win_rates[model][step];
  rate.up_to_usd_per_month = {Decimal::from_attos(Int128{step} * (Decimal::kOne / 100))};
  ++rate.bids;
  rate.won += answer.lease ? 1 : 0;
}

std::string name_of_size(const journal::NodeSize& size) {
  if (size == journal::NodeSize{}) return "other sizes";
  std::string name = fmt::format("{} CPU, {}Gi", size.cpus, size.memory_gib);
  if (size.gpus > 0)
    name += fmt::format(", {} {}", size.gpus, size.gpu_model.empty() ? "GPU" : size.gpu_model);
  return name;
}

// The running means of one stretch's samples.
struct Stretch {
  using Means = std::array<double, 3>;  // Of CPU, memory and GPUs.

  Time start;
  double samples = 0;
  double nodes = 0;
  Means allocatable{}, requested{};

  void add(const journal::SizeUse& use) {
    constexpr std::array kCharted{Resource::Cpu, Resource::Memory, Resource::Gpu};
    ++samples;
    const auto mix = [&](double& mean, std::int64_t value) {
      mean += (static_cast<double>(value) - mean) / samples;
    };
    mix(nodes, use.nodes);
    for (std::size_t at = 0; at < kCharted.size(); ++at) {
      mix(allocatable.at(at), use.allocatable[kCharted.at(at)]);
      mix(requested.at(at), use.requested[kCharted.at(at)]);
    }
  }

  api::UsePoint point() const {
    const auto rounded = [](const Means& mean) -> api::MeanAmounts {
      return {std::llround(mean[0]), std::llround(mean[1]), std::round(mean[2] * 100) / 100};
    };
    return {start, std::llround(nodes), rounded(allocatable), rounded(requested)};
  }
};

void add_use(const journal::Journal& journal, api::Demand& report) {
  const Duration length = (report.to - report.from) / kStretches + Duration(1);
  std::map<journal::NodeSize, std::vector<Stretch>> by_size;
  journal.use(report.from, [&](Time time, const std::vector<journal::SizeUse>& sizes) {
    const Time start = report.from + (std::min(time, report.to) - report.from) / length * length;
    for (const journal::SizeUse& use : sizes) {
      std::vector<Stretch>& stretches = by_size[use.size];
      if (stretches.empty() || stretches.back().start < start) stretches.push_back({start});
      stretches.back().add(use);
    }
  });
  for (const auto& [size, stretches] : by_size) {
    api::SizeUse& use = report.node_sizes.emplace_back(api::SizeUse{name_of_size(size)});
    for (const Stretch& stretch : stretches) use.points.push_back(stretch.point());
  }
}

void add_orders(const journal::Journal& journal, Time since, const journal::Progress& progress,
                api::Demand& report) {
  std::vector<Histogram> histograms = empty_histograms();
  std::map<policy::ReasonCode, Counts> declines;
  WinRates win_rates;
  const auto count = [&](const journal::Answered& answer, std::int64_t Counts::* series) {
    count_replicas(histograms, answer.order, series);
    for (auto code = answer.codes.begin(); code != answer.codes.end(); ++code) {
      if (std::find(answer.codes.begin(), code, *code) == code) ++(declines[*code].*series);
    }
  };
  const auto count_order = [&](Time /*time*/, const journal::Answered& answer) {
    ++report.orders;
    count(answer, &Counts::asked);
    ++(answer.bid ? report.bids : report.declined);
    // A request with no owner is no order on the chain, and cannot be won.
    if (answer.hold != 0 && answer.bid) count_bid(win_rates, answer);
    if (!answer.lease) return;
    ++report.leases;
    count(answer, &Counts::leased);
  };
  journal.orders(since, count_order, progress);
  const auto count_check = [&](Time /*time*/, const journal::Answered& answer) {
    ++report.declined_checks;
    count(answer, &Counts::declined_checks);
  };
  if (const std::int64_t older = journal.declined_checks(since, count_check); older > 0) {
    report.notes.push_back(older_checks_note(older));
  }

  for (const Histogram& histogram : histograms) report.histograms.push_back(labelled(histogram));
  for (const auto& [code, counts] : declines) {
    report.declines.push_back({std::string(name_of(code)), counts});
  }
  std::ranges::stable_sort(report.declines, std::greater{},
                           [](const api::Declines& row) { return row.counts.asked; });
  for (const auto& [model, by_cents] : win_rates) {
    report.win_rates.push_back(model.empty() ? api::WinRates{"cpu"} : api::WinRates{"gpu", model});
    for (const auto& [cents, rate] : by_cents) report.win_rates.back().prices.push_back(rate);
  }
}

}  // namespace

std::string older_checks_note(std::int64_t checks) {
  return fmt::format(
      "Declined checks that may be your own, since an older release recorded those too: {}. "
      "A shorter period leaves them out.",
      checks);
}

api::Demand report_demand(const journal::Journal& journal, Time since,
                          const journal::Progress& progress) {
  api::Demand report{.from = std::max(since, journal.start()),
                     .orders_not_recorded = journal.orders_lost(since)};
  report.to = std::max(report.from, journal.end());
  report.notes = {kBlindWithoutChain};
  add_orders(journal, since, progress, report);
  add_use(journal, report);
  if (report.orders + report.declined_checks > 0) {
    report.notes.emplace_back(
        "Asked counts every order, price probes and spam too. Only what was leased is paid for.");
  }
  if (report.orders_not_recorded > 0) {
    report.notes.push_back(fmt::format(
        "{} more orders came while the journal could not be written.", report.orders_not_recorded));
  }
  return report;
}

void add_missed(api::Demand& report, const journal::StoryStore& store, Time since,
                std::int64_t blocks_per_month, const journal::Progress& progress) try {
  report.missed = report_missed(store, since, blocks_per_month, progress);
  std::erase(report.notes, kBlindWithoutChain);
} catch (const InputError& error) {
  report.notes.push_back(fmt::format("Missed demand is left out: {}.", error.what()));
}

}  // namespace bidgate::reports
