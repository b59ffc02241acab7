#include "gpu_loss.h"

namespace bidgate::policy {
namespace {

constexpr std::array<std::int64_t, 4> kStandardSizes{1, 2, 4, 8};
constexpr std::int64_t kStandardWeight = 1;
constexpr std::int64_t kLeasedGpuWeight = 50;
// With three other whole nodes left, opening one costs a GPU of every shape in demand.
constexpr std::int64_t kPackingWeight = 128;
// Where large replicas lease every GPU, this much more size in a node costs a GPU of every shape.
constexpr std::int64_t kSizePerGpu = 8;
constexpr std::int64_t kLargeReplicaGpus = 8;
// More than any real node has. They keep the sums within 64 bits.
constexpr std::int64_t kMostGpus = 1024;
constexpr std::int64_t kMostSize = 1 << 16;

inline std::int64_t leasable_gpus(const Resources& shape, const Resources& available) {
  const std::int64_t gpus = std::min(available.gpus, kMostGpus);
  std::int64_t copies = std::min(shape.gpus == 1 ? gpus : gpus / shape.gpus, available.pods);
  if (copies * shape.cpu_millis > available.cpu_millis) {
    copies = available.cpu_millis / shape.cpu_millis;
  }
  if (copies * shape.memory_bytes > available.memory_bytes) {
    copies = available.memory_bytes / shape.memory_bytes;
  }
  return copies * shape.gpus;
}

// In CPUs, with 4Gi of memory counted as one.
std::int64_t size_of(const Resources& room) {
  return std::min(room.cpu_millis / kMillisPerCpu + room.memory_bytes / (4 * kGibibyte), kMostSize);
}

std::int64_t squared(std::int64_t count) {
  return std::min(count, kMostGpus) * std::min(count, kMostGpus);
}

}  // namespace

void GpuLoss::Largest::add(const Largest& others) {
  if (others.gpus > gpus) *this = {others.gpus};
  if (others.gpus == gpus) whole += others.whole;
}

GpuLoss::GpuLoss(const Problem& problem) : problem_(problem) {
  if (!problem.has_gpus()) return;
  largest_.resize(problem.view().hardware.size());
  problem.trial().for_each_node([&](NodeId /*id*/, const NodeView& node) {
    if (node.installed_gpus == 0 || !node.eligible()) return;
    const bool whole = available(node, &Resources::gpus) == node.installed_gpus;
    largest_[node.hardware].add({node.installed_gpus, whole ? 1 : 0});
  });
}

void GpuLoss::weigh(const Piece& piece) {
  taken_ = piece.request;
  size_weight_ = packing_weight_ = 0;
  if (taken_.gpus == 0) return;
  std::int64_t leased = 1;
  std::int64_t leased_large = 0;
  for (const GpuShape& shape : problem_.view().demand.shapes) {
    const std::int64_t gpus = shape.replicas * std::min(shape.request.gpus, kMostGpus);
    leased += gpus;
    if (shape.request.gpus >= kLargeReplicaGpus) leased_large += gpus;
  }
  Largest suitable;
  for (std::size_t hardware = 0; hardware < largest_.size(); ++hardware) {
    if (piece.other_cards[hardware] != kUnsuited) suitable.add(largest_[hardware]);
  }
  size_weight_ = leased_large * leased_large / leased * kLeasedGpuWeight / kSizePerGpu;
  const std::int64_t plenty = squared(suitable.whole + 1);
  packing_weight_ = kPackingWeight * kLeasedGpuWeight * leased / (plenty * plenty);
}

std::int64_t GpuLoss::of(const Room& room, std::int64_t enough) const {
  const Resources& before = room.available;
  if (before.gpus == 0) return 0;
  const Room after = room.after(taken_);
  std::int64_t loss = packing_weight_ * (squared(before.gpus) - squared(after.available.gpus));
  if (after.available.gpus / kLargeReplicaGpus < before.gpus / kLargeReplicaGpus) {
    loss += size_weight_ * size_of(before) * kLargeReplicaGpus / before.gpus;
  }
  const auto left = [&](const Resources& shape) { return admitted_gpus(shape, after); };
  return loss + shapes_lost(room, after.available, left, enough - loss);
}

// It takes the reserve to refuse nothing afterwards, since less room can make that refuse less.
std::int64_t GpuLoss::at_least(const Room& room, const Resources& least) const {
  const Resources after = (room.available - least).at_least_zero();
  const auto left = [&](const Resources& shape) { return leasable_gpus(shape, after); };
  return shapes_lost(room, after, left, kAnyLoss);
}

// `left` gives the GPUs that can still be leased in a running shape.
template <typename Left>
std::int64_t GpuLoss::shapes_lost(const Room& room, const Resources& after, const Left& left,
                                  std::int64_t enough) const {
  const Resources& before = room.available;
  std::int64_t loss = 0;
  for (const GpuShape& shape : problem_.view().demand.shapes) {
    if (loss > enough) return loss;
    if (shape.request.gpus > before.gpus) continue;
    const std::int64_t had = admitted_gpus(shape.request, room);
    if (had == 0) continue;
    const std::int64_t lost = std::max<std::int64_t>(had - left(shape.request), 0);
    loss += kLeasedGpuWeight * shape.replicas * shape.request.gpus * lost;
  }
  for (const std::int64_t gpus : kStandardSizes) {
    if (gpus > before.gpus) break;
    const Resources shape{room.per_gpu.cpu_millis * gpus, room.per_gpu.memory_bytes * gpus, 0,
                          gpus};
    loss += kStandardWeight * (leasable_gpus(shape, before) - leasable_gpus(shape, after));
  }
  return loss;
}

inline std::int64_t GpuLoss::admitted_gpus(const Resources& shape, const Room& room) const {
  const std::int64_t gpus = leasable_gpus(shape, room.available);
  return gpus == 0 || problem_.may_lease(room, shape) ? gpus : 0;
}

}  // namespace bidgate::policy
