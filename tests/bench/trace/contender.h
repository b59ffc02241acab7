#pragma once

#include <memory>
#include <string>
#include <vector>

#include "bidgate/policy/settings.h"
#include "loads.h"

namespace bidgate::bench {

// A way to run a cluster. Orders are known by their index in the scenario.
class Contender {
 public:
  virtual ~Contender() = default;

  virtual bool bids_on(std::size_t order) = 0;
  virtual void lose(std::size_t order) = 0;
  // False if the lease finds no node after all.
  virtual bool start_lease(std::size_t order) = 0;
  virtual void end_lease(std::size_t order) = 0;
};

enum class Baseline : std::uint8_t {
  Spreading,
  MostAllocated,
  FragmentationGradient,
  Proportional
};

// The last two are told the trace's pods in advance, which bidgate is not.
std::unique_ptr<Contender> with_baseline(Baseline baseline, const Scenario& scenario,
                                         const std::vector<Resources>& trace_pods);

std::unique_ptr<Contender> with_bidgate(const Scenario& scenario,
                                        std::shared_ptr<const policy::Settings> settings);

}  // namespace bidgate::bench
