#pragma once

// What a node has, and a pod takes, besides Resources.

#include <algorithm>
#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace bidgate {

inline constexpr std::string_view kAmd = "amd";
inline constexpr std::string_view kRdmaPrefix = "rdma/rdma_shared_device_";

// Kubernetes' extended resources and huge pages by name, apart from GPUs. None is 0.
using Extended = std::map<std::string, std::int64_t>;

// The two that an order can ask for. Few nodes have either, so they are kept small.
struct Devices {
  std::int32_t amd_gpus = 0;  // A part of Resources::gpus. The rest are NVIDIA's.
  std::int32_t rdma_units = 0;

  // No node has more of either, and sums of these stay within 32 bits.
  static constexpr std::int32_t kMost = 1 << 14;
  static Devices capped(std::int64_t amd_gpus, std::int64_t rdma_units) {
    const auto cap = [](std::int64_t count) {
      return static_cast<std::int32_t>(std::clamp<std::int64_t>(count, -kMost, kMost));
    };
    return {cap(amd_gpus), cap(rdma_units)};
  }

  Devices& operator+=(const Devices& other) {
    amd_gpus += other.amd_gpus;
    rdma_units += other.rdma_units;
    return *this;
  }
  Devices operator*(std::int64_t times) const {
    return capped(amd_gpus * times, rdma_units * times);
  }
  auto operator<=>(const Devices&) const = default;
};

// The provider uses one of a node's RDMA pools, so the largest counts.
Devices devices_in(std::int64_t amd_gpus, const Extended& extended);

}  // namespace bidgate
