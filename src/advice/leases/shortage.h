#pragma once

#include "bidgate/policy/reserve.h"

namespace bidgate::advice {

// What a node's idle GPUs lack, as if its open bids were lost.
class Shortage {
 public:
  Shortage(policy::NodeView node, const policy::ClusterView& view, const policy::Rooms& rooms);

  // The whole GPUs that could be sold but for room, once pods have given this back.
  std::int64_t stranded(const Resources& given_back = {}) const;
  std::int64_t leasable() const {
    return std::max<std::int64_t>(room_.idle_gpus - unsaleable_ - stranded(), 0);
  }
  const policy::Room& room() const { return room_; }

 private:
  policy::Room room_;
  std::int64_t unsaleable_ = 0;
};

}  // namespace bidgate::advice
