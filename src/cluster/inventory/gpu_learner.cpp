#include "gpu_learner.h"

#include <map>
#include <utility>

#include "bidgate/model/checksum.h"
#include "bidgate/policy/price.h"

namespace bidgate::cluster {

using policy::GpuForecast;
using policy::GpuHistory;

bool GpuLearner::count_gpus(Time now) {
  if (!synced_) return false;
  counted_ = now;
  const std::set<std::uint32_t> changed = inventory_.gpus().take_changed();
  if (changed.empty()) return false;
  for (const std::uint32_t hardware : changed) changed_models_.emplace(model_on(hardware));
  set_leased();
  return true;
}

void GpuLearner::note_lease(const std::string& name) {
  if (!synced_) return;
  const PodTable::LeaseLoad& load = inventory_.pods().load_of(name);
  const Resources& total = load.running_on_gpus;
  const Lease* lease = total.gpus == 0 ? nullptr : inventory_.leases().find(name);
  if (lease == nullptr) return;

  const std::string* first = nullptr;
  for (const PodTable::Seat& seat : load.seats) {
    if (seat.gpus > 0 && seat.node != nullptr && (first == nullptr || *seat.node < *first)) {
      first = seat.node;
    }
  }
  const std::optional<NodeId> id = first == nullptr ? std::nullopt : inventory_.find_node(*first);
  if (!id) return;
  const policy::NodeView& node = inventory_.view().nodes[*id];
  if (node.installed_gpus == 0) return;
  GpuHistory& history = history_of(model_on(node.hardware));
  if (history.add({lease->created, checksum(name), checksum(lease->owner),
                   for_each_of(total.gpus, total).at_most({kMaxAmount, kMaxAmount, kMaxAmount})})) {
    changed_models_.insert(history.model);
  }
}

void GpuLearner::listed(Kind kind, Time now) {
  const bool was_synced = std::exchange(synced_, inventory_.listed(Kind::Nodes) &&
                                                     inventory_.listed(Kind::Namespaces) &&
                                                     inventory_.listed(Kind::Pods));
  if (!synced_) return;
  const bool gpus_changed = count_gpus(now);
  if (was_synced && !gpus_changed && kind != Kind::Pods) return;
  // A restored history may be of GPUs that have gone since.
  set_leased();
  for (const auto& [name, load] : inventory_.pods().by_lease()) {
    if (load.running_on_gpus.get().gpus > 0) note_lease(name);
  }
}

void GpuLearner::forecast(const policy::Pricing& pricing, Time now) {
  const Time hour = std::chrono::floor<std::chrono::hours>(now);
  const bool same_hour = std::exchange(forecast_for_, hour) == hour;
  if (!synced_ || (same_hour && changed_models_.empty())) return;
  const std::vector<GpuForecast>& known = inventory_.view().forecasts;
  std::vector<GpuForecast> forecasts;
  for (const GpuHistory& history : histories_) {
    const auto last = std::ranges::find(known, history.model, &GpuForecast::model);
    if (same_hour && last != known.end() && !changed_models_.contains(history.model)) {
      forecasts.push_back(*last);
    } else if (const auto supply = supply_of(history.model, pricing)) {
      forecasts.push_back(policy::forecast(history, *supply, pricing, hour));
    }
  }
  changed_models_.clear();
  inventory_.set_forecasts(std::move(forecasts));
}

void GpuLearner::restore(const std::vector<GpuHistory>& histories) {
  if (histories.empty()) return;
  histories_ = histories;
  if (synced_) set_leased();
  forecast_for_.reset();
}

void GpuLearner::set_leased() {
  std::map<std::string_view, std::int64_t> leased;
  for (const auto& [hardware, count] : inventory_.gpus().by_hardware()) {
    leased[model_on(hardware)] += count.leased;
  }
  for (const auto& [model, gpus] : leased) history_of(model);
  for (GpuHistory& history : histories_) history.set_leased(leased[history.model], counted_);
}

std::optional<policy::GpuSupply> GpuLearner::supply_of(std::string_view model,
                                                       const policy::Pricing& pricing) const {
  std::optional<policy::GpuSupply> supply;
  for (const auto& [hardware, count] : inventory_.gpus().by_hardware()) {
    if (model_on(hardware) != model) continue;
    if (!supply) supply.emplace();
    const Card card = policy::priced_card({}, inventory_.view().hardware[hardware], pricing);
    supply->gpus += count.gpus;
    supply->rate = std::max(supply->rate, policy::gpu_rate(card, pricing));
    for (const auto& [share, nodes] : count.shares) supply->share = supply->share.at_least(share);
  }
  return supply;
}

std::string_view GpuLearner::model_on(std::uint32_t hardware) const {
  return policy::model_of(inventory_.view().hardware[hardware]);
}

GpuHistory& GpuLearner::history_of(std::string_view model) {
  const auto at = std::ranges::lower_bound(histories_, model, {}, &GpuHistory::model);
  if (at != histories_.end() && at->model == model) return *at;
  return *histories_.insert(at, {std::string(model), counted_, counted_});
}

}  // namespace bidgate::cluster
