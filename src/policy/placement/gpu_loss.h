#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "problem.h"

namespace bidgate::policy {

inline constexpr std::int64_t kAnyLoss = std::numeric_limits<std::int64_t>::max();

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
  explicit GpuLoss(const Problem& problem);

  // The rest is for this piece, until the next call.
  void weigh(const Piece& piece);

  // It may stop counting once the loss is above `enough`.
  std::int64_t of(const Room& room, std::int64_t enough) const;
  // No replica that takes `least` or more loses less than this.
  std::int64_t at_least(const Room& room, const Resources& least) const;

 private:
  // The eligible nodes with one kind of hardware that have the most GPUs.
  struct Largest {
    std::int64_t gpus = 0;
    std::int64_t whole = 0;  // How many of them have all their GPUs available.

    void add(const Largest& others);
  };

  template <typename Left>
  std::int64_t shapes_lost(const Room& room, const Resources& after, const Left& left,
                           std::int64_t enough) const;
  std::int64_t admitted_gpus(const Resources& shape, const Room& room) const;

  const Problem& problem_;
  std::vector<Largest> largest_;  // By hardware.
  Resources taken_;
  std::int64_t packing_weight_ = 0;
  std::int64_t size_weight_ = 0;
};

}  // namespace bidgate::policy
