#pragma once

#include <cstdint>
#include <vector>

#include "bidgate/policy/reserve.h"

namespace bidgate::policy {

// How much expected GPU capacity a replica would destroy on a node: over the shapes in demand, the
// GPUs that could be leased there before it, less those that could be leased after.
class GpuLoss {
 public:
  explicit GpuLoss(const Demand& demand);

  // It may stop counting once the loss is above `enough`.
  std::int64_t of(const Room& room, const Resources& taken, std::int64_t enough) const;

 private:
  struct Shape {
    std::int64_t cpu_millis = 0;
    std::int64_t memory_bytes = 0;
    std::int64_t gpus = 0;
    std::int64_t weight = 0;
  };

  static std::int64_t leasable(const Shape& shape, const Resources& available);

  std::vector<Shape> running_;
};

}  // namespace bidgate::policy
