#pragma once

#include <optional>
#include <set>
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

  // After any change to the nodes or pods. Says whether the GPUs changed too.
  bool count_gpus(Time now);
  void note_lease(const std::string& name);
  // After a list. The caller notes the namespaces that are new.
  void listed(Kind kind, Time now);

  // Forecasts go by the start of the hour, so they do not depend on when they are asked for.
  void forecast(const policy::Pricing& pricing, Time now);
  void prices_changed() { forecast_for_.reset(); }

  const std::vector<policy::GpuHistory>& save() const { return histories_; }
  void restore(const std::vector<policy::GpuHistory>& histories);

 private:
  void set_leased();
  // Nothing if the cluster has no such GPU.
  std::optional<policy::GpuSupply> supply_of(std::string_view model,
                                             const policy::Pricing& pricing) const;
  std::string_view model_on(std::uint32_t hardware) const;
  policy::GpuHistory& history_of(std::string_view model);

  Inventory& inventory_;
  std::vector<policy::GpuHistory> histories_;  // By model.
  bool synced_ = false;
  Time counted_;
  std::optional<Time> forecast_for_;
  std::set<std::string> changed_models_;  // Since that forecast.
};

}  // namespace bidgate::cluster
