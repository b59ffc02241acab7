#pragma once

#include "bidgate/policy/reserve.h"

namespace bidgate::advice {

// What a node's idle GPUs lack, as if its open bids were lost. Those that are unhealthy or have no
// label could not be sold anyway, and do not count.
class Shortage {
 public:
  Shortage(policy::NodeView node, const policy::ClusterView& view, const policy::Rooms& rooms);

  // In whole GPUs, once pods have given this back.
  std::int64_t stranded(const Resources& given_back = {}) const;
  std::int64_t leasable() const { return room_.idle_gpus - stranded(); }
  double stranded_by(const Resources& share) const;
  const Resources& per_gpu() const { return room_.per_gpu; }

 private:
  policy::Room room_;
};

}  // namespace bidgate::advice
