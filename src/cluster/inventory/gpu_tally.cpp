#include "gpu_tally.h"

#include "tally.h"

namespace bidgate::cluster {

Resources for_each_of(std::int64_t gpus, const Resources& total) {
  return {total.cpu_millis / gpus, total.memory_bytes / gpus, total.ephemeral_storage_bytes / gpus};
}

void GpuTally::recount(policy::NodeId id, const policy::NodeView& node) {
  std::optional<Part> part;
  if (node.installed_gpus > 0) {
    part = {node.hardware, node.leased.gpus + (node.eligible() ? node.free().gpus : 0),
            node.leased.gpus, for_each_of(node.installed_gpus, node.allocatable)};
  }
  if (id >= parts_.size()) parts_.resize(id + 1);
  if (part == parts_[id]) return;
  if (part) count(*part, 1);
  if (parts_[id]) count(*parts_[id], -1);
  parts_[id] = part;
}

void GpuTally::count(const Part& part, std::int64_t sign) {
  Count& sum = by_hardware_[part.hardware];
  sum.gpus += part.gpus * sign;
  sum.leased += part.leased * sign;
  tally(sum.shares, part.share, sign);
  if (sum.shares.empty()) by_hardware_.erase(part.hardware);
  changed_.insert(part.hardware);
}

}  // namespace bidgate::cluster
