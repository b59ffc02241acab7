#pragma once

// Clusters and streams of orders, drawn from the public trace of Weng et al., "Beware of
// Fragmentation", USENIX ATC 2023.

#include <cstdint>
#include <string>
#include <vector>

#include "bidgate/model/resources.h"

namespace bidgate::bench {

std::vector<Resources> read_nodes(const std::string& path);

// Only the CPU-only pods and those that take whole GPUs, since Akash leases no part of a GPU.
std::vector<Resources> read_pods(const std::string& path);

struct Load {
  std::string name;
  std::string pod_list;
  int miners_per_order = 0;
  int hogs_per_100_orders = 0;
  int percent_won = 100;
  bool leases_end = false;
};

// One order arrives at each step.
struct Arrival {
  Resources request;
  bool wins = true;         // If it gets a bid.
  std::int64_t steps = -1;  // How long its lease lasts, if it ends.
};

struct Scenario {
  std::vector<Resources> nodes;
  std::vector<Arrival> arrivals;
  std::size_t bid_steps = 0;      // How long a bid stays open.
  std::size_t measured_from = 0;  // Shares are averaged from this step on.
};

Scenario draw(const Load& load, const std::vector<Resources>& nodes,
              const std::vector<Resources>& pods, std::uint64_t seed);

}  // namespace bidgate::bench
