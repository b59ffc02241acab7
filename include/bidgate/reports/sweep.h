#pragma once

// Which GPU reserves to compare with a config's own, and which of them to recommend.

#include <memory>
#include <optional>
#include <vector>

#include "bidgate/reports/results.h"

namespace bidgate::reports {

struct Sweep {
  struct Step {
    std::shared_ptr<const policy::Settings> settings;
    Results results;

    const policy::GpuReserve& reserve() const { return settings->reserve.per_idle_gpu; }
  };

  // With no results yet.
  explicit Sweep(const policy::Settings& own);

  // The most revenue. Of those within 1% of it, the nearest to the current. None without revenue.
  std::optional<std::size_t> recommended() const;

  // Rising from no reserve. An adaptive one that has no amounts comes last.
  std::vector<Step> steps;
  std::size_t current = 0;
};

}  // namespace bidgate::reports
