#include "gpu_learner.h"

#include <map>
#include <utility>

#include "bidgate/model/checksum.h"
#include "bidgate/policy/price.h"

namespace bidgate::cluster {
namespace {

using policy::GpuHistory;

Resources for_each_of(std::int64_t gpus, const Resources& total) {
  return {total.cpu_millis / gpus, total.memory_bytes / gpus, total.ephemeral_storage_bytes / gpus};
}

}  // namespace

void GpuLearner::nodes_changed(Time now) {
  if (!synced()) return;
  const policy::ClusterView& view = inventory_.view();
  shares_.assign(view.hardware.size(), {});
  for (const policy::NodeView& node : view.nodes) {
    if (node.installed_gpus == 0) continue;
    Resources& share = shares_[node.hardware];
    share = share.at_least(for_each_of(node.installed_gpus, node.allocatable));
  }
  count_gpus(now);
}

void GpuLearner::count_gpus(Time now) {
  if (!synced()) return;
  counted_ = now;
  const policy::ClusterView& view = inventory_.view();
  gpus_.assign(view.hardware.size(), std::nullopt);
  std::vector<std::int64_t> leased(view.hardware.size());
  for (const policy::NodeView& node : view.nodes) {
    if (node.installed_gpus == 0) continue;
    const std::int64_t free = node.eligible() ? node.allocatable.gpus - node.used.gpus : 0;
    std::optional<std::int64_t>& gpus = gpus_[node.hardware];
    gpus = gpus.value_or(0) + node.leased.gpus + std::max<std::int64_t>(free, 0);
    leased[node.hardware] += node.leased.gpus;
  }

  std::map<std::string_view, std::int64_t> by_model;
  for (std::size_t kind = 0; kind < gpus_.size(); ++kind) {
    if (gpus_[kind]) by_model[policy::model_of(view.hardware[kind])] += leased[kind];
  }
  for (const auto& [model, gpus] : by_model) history_of(model);
  for (GpuHistory& history : histories_) {
    const auto found = by_model.find(history.model);
    history.set_leased(found == by_model.end() ? 0 : found->second, now);
  }
  forecast_for_.reset();
}

void GpuLearner::note_lease(const std::string& name) {
  const auto load = inventory_.pods().by_lease().find(name);
  if (load == inventory_.pods().by_lease().end() || !synced()) return;
  const Resources& total = load->second.running_on_gpus;
  const Lease* lease = total.gpus == 0 ? nullptr : inventory_.leases().find(name);
  if (lease == nullptr) return;

  const std::string* first = nullptr;
  for (const PodTable::Seat& seat : load->second.seats) {
    if (seat.gpus > 0 && seat.node != nullptr && (first == nullptr || *seat.node < *first)) {
      first = seat.node;
    }
  }
  const std::optional<NodeId> id = first == nullptr ? std::nullopt : inventory_.find_node(*first);
  if (!id) return;
  const policy::NodeView& node = inventory_.view().nodes[*id];
  if (node.installed_gpus == 0) return;
  GpuHistory& history = history_of(policy::model_of(inventory_.view().hardware[node.hardware]));
  if (history.add({lease->created, checksum(name), checksum(lease->owner),
                   for_each_of(total.gpus, total).at_most({kMaxAmount, kMaxAmount, kMaxAmount})})) {
    forecast_for_.reset();
  }
}

void GpuLearner::note_everything(Time now) {
  if (!synced()) return;
  nodes_changed(now);
  for (const auto& [name, load] : inventory_.pods().by_lease()) {
    if (load.running_on_gpus.gpus > 0) note_lease(name);
  }
}

void GpuLearner::forecast(const policy::Pricing& pricing, Time now) {
  const Time hour = std::chrono::floor<std::chrono::hours>(now);
  if (std::exchange(forecast_for_, hour) == hour) return;
  policy::ClusterView& view = inventory_.view();
  std::vector<policy::GpuForecast> forecasts;
  for (const GpuHistory& history : histories_) {
    policy::GpuSupply supply;
    bool installed = false;
    for (std::size_t kind = 0; kind < gpus_.size(); ++kind) {
      const Hardware& hardware = view.hardware[kind];
      if (!gpus_[kind] || policy::model_of(hardware) != history.model) continue;
      installed = true;
      supply = {supply.gpus + gpus_[kind].value_or(0),
                std::max(supply.rate,
                         policy::gpu_rate(policy::priced_card({}, hardware, pricing), pricing)),
                supply.share.at_least(shares_[kind])};
    }
    if (installed) forecasts.push_back(policy::forecast(history, supply, pricing, hour));
  }
  if (forecasts == view.forecasts) return;
  view.forecasts = std::move(forecasts);
  inventory_.unsettle();
}

void GpuLearner::restore(const std::vector<GpuHistory>& histories) {
  if (histories.empty()) return;
  histories_ = histories;
  count_gpus(counted_);
}

bool GpuLearner::synced() const {
  return inventory_.listed(Kind::Nodes) && inventory_.listed(Kind::Namespaces) &&
         inventory_.listed(Kind::Pods);
}

GpuHistory& GpuLearner::history_of(std::string_view model) {
  const auto at = std::ranges::lower_bound(histories_, model, {}, &GpuHistory::model);
  if (at != histories_.end() && at->model == model) return *at;
  return *histories_.insert(at, {std::string(model), counted_, counted_});
}

}  // namespace bidgate::cluster
