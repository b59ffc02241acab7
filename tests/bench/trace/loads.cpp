#include "loads.h"

#include <random>

#include "support/csv.h"

namespace bidgate::bench {
namespace {

constexpr std::size_t kNodes = 100;
constexpr std::int64_t kPodSlots = 110;
constexpr std::size_t kBidSteps = 20;
// A run in which leases end lasts this many mean lifetimes, and the first two are not measured.
constexpr std::size_t kLifetimes = 6;

Resources amounts_of(const CsvRow& row, const std::string& gpu_column, std::int64_t pods) {
  return {std::stoll(row.at("cpu_milli")), std::stoll(row.at("memory_mib")) * kMebibyte, 0,
          std::stoll(row.at(gpu_column)), pods};
}

}  // namespace

std::vector<Resources> read_nodes(const std::string& path) {
  std::vector<Resources> nodes;
  for (const CsvRow& row : read_csv(path)) nodes.push_back(amounts_of(row, "gpu", kPodSlots));
  return nodes;
}

std::vector<Resources> read_pods(const std::string& path) {
  std::vector<Resources> pods;
  for (const CsvRow& row : read_csv(path)) {
    const Resources pod = amounts_of(row, "num_gpu", 1);
    if (pod.gpus == 0 || row.at("gpu_milli") == "1000") pods.push_back(pod);
  }
  return pods;
}

Scenario draw(const Load& load, const std::vector<Resources>& nodes,
              const std::vector<Resources>& pods, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto chance = [&](int percent) { return static_cast<int>(random() % 100) < percent; };

  Scenario scenario;
  std::int64_t gpus = 0;
  for (std::vector<Resources> pool = nodes; scenario.nodes.size() < kNodes && !pool.empty();) {
    std::swap(pool[random() % pool.size()], pool.back());
    scenario.nodes.push_back(pool.back());
    gpus += pool.back().gpus;
    pool.pop_back();
  }

  // A hog's GPU counts as asked for, so each hog that is declined leaves a GPU idle.
  const auto add = [&](const Resources& request) {
    scenario.arrivals.push_back({request, chance(load.percent_won)});
    return scenario.arrivals.back().wins ? request.gpus : 0;
  };
  const std::size_t rounds = load.leases_end ? kLifetimes : 1;
  for (std::int64_t asked = 0; asked < gpus * static_cast<std::int64_t>(rounds);) {
    for (int miner = 0; miner < load.miners_per_order; ++miner) {
      add({(4 * kMillisPerCpu) << (random() % 4), 4 * kGibibyte, 0, 0, 1});
    }
    if (chance(load.hogs_per_100_orders))
      asked += add({64 * kMillisPerCpu, 16 * kGibibyte, 0, 1, 1});
    asked += add(pods[random() % pods.size()]);
  }

  scenario.bid_steps = load.percent_won < 100 ? kBidSteps : 0;
  scenario.measured_from = scenario.arrivals.size() + scenario.bid_steps - 1;
  if (load.leases_end) {
    // At this mean, the GPUs asked for at any time equal the cluster's.
    const std::size_t mean = scenario.arrivals.size() / kLifetimes;
    for (Arrival& arrival : scenario.arrivals) {
      arrival.steps = static_cast<std::int64_t>(1 + random() % (2 * mean));
    }
    scenario.measured_from = 2 * mean;
  }
  return scenario;
}

}  // namespace bidgate::bench
