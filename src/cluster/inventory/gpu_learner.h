#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bidgate/policy/forecast.h"
#include "inventory.h"

namespace bidgate::cluster {

// Keeps each GPU model's history from the leases that run, and the view's forecasts in step with
// it. It learns nothing until all three lists have come.
class GpuLearner {
 public:
  explicit GpuLearner(Inventory& inventory) : inventory_(inventory) {}

  void nodes_changed(Time now);
  // After a pod with GPUs has changed.
  void count_gpus(Time now);
  void note_lease(const std::string& name);
  // After a list.
  void note_everything(Time now);

  // Forecasts go by the start of the hour, so they do not depend on when they are asked for.
  void forecast(const policy::Pricing& pricing, Time now);
  void prices_changed() { forecast_for_.reset(); }

  const std::vector<policy::GpuHistory>& save() const { return histories_; }
  void restore(const std::vector<policy::GpuHistory>& histories);

 private:
  bool synced() const;
  policy::GpuHistory& history_of(std::string_view model);

  Inventory& inventory_;
  std::vector<policy::GpuHistory> histories_;  // By model.
  // By hardware: the GPUs that are leased or could be. Nothing if no node with GPUs has it.
  std::vector<std::optional<std::int64_t>> gpus_;
  std::vector<Resources> shares_;  // By hardware, as in GpuSupply.
  Time counted_;
  std::optional<Time> forecast_for_;
};

}  // namespace bidgate::cluster
