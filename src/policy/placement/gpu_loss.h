#pragma once

#include <cstdint>
#include <vector>

#include "problem.h"

namespace bidgate::policy {

// How much expected GPU capacity one replica of a piece would destroy on a node. It is the sum of:
//
// - For each shape in demand, the GPUs that could be leased there before the replica, less those
//   after it. A running shape weighs the GPUs leased in it. The standard ones only break ties.
// - The fall in the square of the node's idle GPUs, which is least on the fullest node. It weighs
//   little while many nodes are whole, and outweighs the shapes when the last few are at stake.
// - The node's size, if it loses room for a large replica, so that the largest nodes are opened
//   last. It weighs as the square of large replicas' share of the leased GPUs.
class GpuLoss {
 public:
  GpuLoss(const Problem& problem, const Piece& piece);

  // It may stop counting once the loss is above `enough`.
  std::int64_t of(const Room& room, std::int64_t enough) const;

 private:
  const Problem& problem_;
  Resources taken_;
  std::int64_t packing_weight_ = 0;
  std::int64_t size_weight_ = 0;
};

}  // namespace bidgate::policy
