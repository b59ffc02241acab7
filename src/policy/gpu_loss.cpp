#include "gpu_loss.h"

namespace bidgate::policy {
namespace {

constexpr std::array<std::int64_t, 4> kStandardSizes{1, 2, 4, 8};

}  // namespace

GpuLoss::GpuLoss(const Demand& demand) {
  running_.reserve(demand.shapes.size());
  for (const GpuShape& shape : demand.shapes) {
    running_.push_back(
        {shape.request.cpu_millis, shape.request.memory_bytes, shape.request.gpus, 1});
  }
}

std::int64_t GpuLoss::leasable(const Shape& shape, const Resources& available) {
  std::int64_t copies = shape.gpus == 1 ? available.gpus : available.gpus / shape.gpus;
  copies = std::min(copies, available.pods);
  if (Int128{copies} * shape.cpu_millis > available.cpu_millis) {
    copies = available.cpu_millis / shape.cpu_millis;
  }
  if (Int128{copies} * shape.memory_bytes > available.memory_bytes) {
    copies = available.memory_bytes / shape.memory_bytes;
  }
  return copies * shape.gpus;
}

std::int64_t GpuLoss::of(const Room& room, const Resources& taken, std::int64_t enough) const {
  const Resources& before = room.available;
  if (before.gpus == 0) return 0;
  const Resources after = before - taken;
  std::int64_t loss = 0;
  const auto count = [&](const Shape& shape) {
    loss += shape.weight * (leasable(shape, before) - leasable(shape, after));
  };
  for (const std::int64_t gpus : kStandardSizes) {
    if (gpus > before.gpus) break;
    count({room.per_gpu.cpu_millis * gpus, room.per_gpu.memory_bytes * gpus, gpus, 1});
  }
  for (const Shape& shape : running_) {
    if (loss > enough) break;
    count(shape);
  }
  return loss;
}

}  // namespace bidgate::policy
