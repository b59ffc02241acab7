#pragma once

// The providers, and the orders that they are assumed to get.

#include <array>
#include <string>
#include <vector>

#include "bidgate/reports/order_list.h"

namespace bidgate::bench {

inline constexpr Duration kDay = std::chrono::hours(24);
inline constexpr Duration kRunTime = 360 * kDay;

struct Provider {
  std::string name;
  std::vector<Node> nodes;
  std::int64_t usd_per_gpu = 0;

  Resources total() const;
};

// As in "Mixed=3x62,250,1+2x62,250,0@950": nodes by their CPU, GiB and GPUs, and a GPU's price.
Provider parse_provider(const std::string& text);

// A load is the share of the cluster that the orders would fill.
struct GpuLoad {
  const char* name = "";
  double first_half = 0;
  double second_half = 0;
};

inline constexpr std::array kGpuLoads{GpuLoad{"none", 0, 0}, GpuLoad{"low", 0.25, 0.25},
                                      GpuLoad{"high", 1.2, 1.2}, GpuLoad{"returning", 0, 0.8}};

// One for each template.
std::vector<Resources> read_sizes(const std::string& path);

std::vector<reports::ListedOrder> draw_orders(const Provider& provider,
                                              const std::vector<Resources>& sizes,
                                              const GpuLoad& load, bool flood, std::uint64_t seed);

}  // namespace bidgate::bench
