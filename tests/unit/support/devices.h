#pragma once

// Nodes and services with two vendors' GPUs, or an interconnect.

#include "builders.h"

namespace bidgate::testing {

inline const std::string kInfiniBand = "rdma/rdma_shared_device_ib";

inline Service l40s(std::int64_t gpus, std::int64_t count = 1) {
  return gpu_service(gpus, 1, count, card("l40"));
}

inline Service mi210s(std::int64_t gpus, std::int64_t count = 1) {
  return gpu_service(gpus, 1, count, {"amd", "mi210"});
}

// With one l40 and one mi210.
inline Node two_vendor_node(std::string name) {
  Node node = gpu_node(std::move(name), 64, 2);
  node.hardware.cards = {{{"amd", "mi210"}, 1}, {card("l40"), 1}};
  node.amd_gpus = 1;
  return node;
}

// With 8 GPUs.
inline Node rdma_node(std::string name, std::int64_t units) {
  Node node = gpu_node(std::move(name), 64, 8);
  node.extended[kInfiniBand] = units;
  return node;
}

inline Service in_group(std::string group, Service service) {
  service.interconnect_group = std::move(group);
  return service;
}

}  // namespace bidgate::testing
