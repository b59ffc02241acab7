#include "gpu_meter.h"

#include <algorithm>

#include "bidgate/journal/ledger_scribe.h"

namespace bidgate::journal {
namespace {

constexpr std::int64_t kPartsOfAGpu = 1000;
// No label or record can then overflow a sum of many years.
constexpr std::int64_t kMostGpusOfAKind = 1'000'000;

GpuUse scaled(GpuUse use, std::int64_t times, std::int64_t per) {
  for (std::int64_t* part : {&use.leased, &use.own, &use.free, &use.out_of_service}) {
    *part = static_cast<std::int64_t>(Int128{*part} * times / per);
  }
  return use;
}

GpuUse use_of(std::int64_t installed, std::int64_t leased, std::int64_t used, std::int64_t free) {
  std::int64_t left = std::clamp<std::int64_t>(installed, 0, kMostGpusOfAKind);
  const auto take = [&](std::int64_t wanted) {
    const std::int64_t taken = std::clamp<std::int64_t>(wanted, 0, left);
    left -= taken;
    return taken * kPartsOfAGpu;
  };
  return {take(leased), take(used - leased), take(free), take(left)};
}

}  // namespace

GpusByModel gpus_in(const policy::ClusterView& view) {
  std::vector<GpuUse> by_hardware(view.hardware.size());
  for (const policy::NodeView& node : view.nodes) {
    if (node.installed_gpus == 0 || node.exclusion == Exclusion::Absent) continue;
    by_hardware[node.hardware] +=
        use_of(node.installed_gpus, node.leased.gpus, node.used.gpus,
               node.eligible() ? node.allocatable.gpus - node.used.gpus : 0);
  }
  GpusByModel models;
  for (std::size_t index = 0; index < by_hardware.size(); ++index) {
    if (by_hardware[index] == GpuUse{}) continue;
    const std::vector<InstalledCards>& kinds = view.hardware[index].cards;
    std::int64_t cards = 0;
    for (const InstalledCards& kind : kinds) cards += kind.count;
    if (cards == 0) {
      models[""] += by_hardware[index];
      continue;
    }
    for (const auto& [card, count] : kinds) {
      models[card.model] += scaled(by_hardware[index], count, cards);
    }
  }
  return models;
}

GpusByModel gpus_in(const std::vector<SizeUse>& sizes) {
  GpusByModel models;
  for (const SizeUse& use : sizes) {
    if (use.allocatable.gpus <= 0) continue;
    const std::int64_t used = std::max<std::int64_t>(use.requested.gpus, 0);
    models[use.size.gpu_model] += use_of(use.allocatable.gpus, used, used, use.allocatable.gpus);
  }
  return models;
}

void GpuMeter::sample(std::optional<GpusByModel> gpus, Time now) {
  if (gpus && !watched_) watched_.emplace().from = now;
  if (gpus && gpus_ && now - sampled_ <= kLongestGap) {
    watched_->from = std::min(watched_->from, sampled_);
    for (Time from = sampled_; from < now;) {
      const Time to = std::min(now, start_of_month(month_of(from) + 1));
      GpuMonth& month = watched_->gpus[month_of(from)];
      month.observed += to - from;
      for (const auto& [model, use] : *gpus_) {
        month.models[model] += scaled(use, (to - from).count(), kPartsOfAGpu * 1000);
      }
      from = to;
    }
  }
  if (gpus) watched_->until = now;
  gpus_ = std::move(gpus);
  sampled_ = now;
}

std::optional<Watched> GpuMeter::take() {
  std::optional<Watched> taken;
  taken.swap(watched_);
  return taken;
}

}  // namespace bidgate::journal
