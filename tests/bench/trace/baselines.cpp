#include <cmath>
#include <map>
#include <optional>

#include "contender.h"

namespace bidgate::bench {
namespace {

double share(std::int64_t part, std::int64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

// These hold nothing for an open bid, which spares them the cost of the bids that lose.
class Scheduler : public Contender {
 public:
  Scheduler(Baseline baseline, const Scenario& scenario, const std::vector<Resources>& trace_pods)
      : baseline_(baseline), scenario_(scenario), free_(scenario.nodes) {
    Resources on_gpus;
    for (const Resources& pod : trace_pods) {
      ++popularity_[pod];
      if (pod.gpus > 0) on_gpus += pod;
    }
    mean_per_gpu_ = {on_gpus.cpu_millis / on_gpus.gpus, on_gpus.memory_bytes / on_gpus.gpus};
    for (const Resources& node : free_) {
      for (const Resource r : kAllResources) largest_[r] = std::max(largest_[r], node[r]);
    }
  }

  bool bids_on(std::size_t order) override { return best_node(order).has_value(); }
  void lose(std::size_t /*order*/) override {}

  bool start_lease(std::size_t order) override {
    const std::optional<std::size_t> node = best_node(order);
    if (!node) return false;
    free_[*node] -= scenario_.arrivals[order].request;
    node_of_[order] = *node;
    return true;
  }

  void end_lease(std::size_t order) override {
    free_[node_of_.at(order)] += scenario_.arrivals[order].request;
  }

 private:
  using Cost = std::pair<double, double>;

  std::optional<std::size_t> best_node(std::size_t order) const {
    const Resources& request = scenario_.arrivals[order].request;
    std::optional<std::pair<Cost, std::size_t>> best;
    for (std::size_t node = 0; node < free_.size(); ++node) {
      if (!request.fits_in(free_[node]) || !admits(request, free_[node])) continue;
      const std::pair candidate{cost(request, node), node};
      if (!best || candidate < *best) best = candidate;
    }
    return best ? std::optional(best->second) : std::nullopt;
  }

  // Volcano's rule: a pod without GPUs must leave the proportion for each idle GPU.
  bool admits(const Resources& request, const Resources& free) const {
    return baseline_ != Baseline::Proportional || request.gpus > 0 ||
           (request + mean_per_gpu_ * free.gpus).fits_in(free);
  }

  Cost cost(const Resources& request, std::size_t node) const {
    const Resources& whole = scenario_.nodes[node];
    const Resources left = free_[node] - request;
    const double cpu = 1 - share(left.cpu_millis, whole.cpu_millis);
    const double memory = 1 - share(left.memory_bytes, whole.memory_bytes);
    const double best_fit =
        share(left.cpu_millis, largest_.cpu_millis) + share(left.gpus, largest_.gpus);
    switch (baseline_) {
      case Baseline::Spreading:  // kube-scheduler's LeastAllocated and BalancedAllocation.
        return {(cpu + memory) / 2 + std::abs(cpu - memory) / 2, 0};
      case Baseline::MostAllocated:  // It scores only the resources that the pod asks for.
        if (request.gpus == 0) return {-(cpu + memory) / 2, 0};
        return {-(cpu + memory + 10 * (1 - share(left.gpus, whole.gpus))) / 12, 0};
      case Baseline::FragmentationGradient:
        return {static_cast<double>(fragmentation(left) - fragmentation(free_[node])), best_fit};
      case Baseline::Proportional:
        break;
    }
    return {best_fit, 0};
  }

  // The idle GPUs that a pod drawn from the trace could not use, times the number of pods.
  std::int64_t fragmentation(const Resources& free) const {
    std::int64_t shut_out = 0;
    for (const auto& [pod, count] : popularity_) {
      if (pod.gpus == 0 || !pod.fits_in(free)) shut_out += count;
    }
    return shut_out * free.gpus;
  }

  Baseline baseline_;
  const Scenario& scenario_;
  std::vector<Resources> free_;
  std::map<std::size_t, std::size_t> node_of_;
  std::map<Resources, std::int64_t> popularity_;
  Resources mean_per_gpu_;
  Resources largest_;
};

}  // namespace

std::unique_ptr<Contender> with_baseline(Baseline baseline, const Scenario& scenario,
                                         const std::vector<Resources>& trace_pods) {
  return std::make_unique<Scheduler>(baseline, scenario, trace_pods);
}

}  // namespace bidgate::bench
