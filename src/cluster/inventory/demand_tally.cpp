#include "bidgate/cluster/demand_tally.h"

#include <tuple>

#include "tally.h"

namespace bidgate::cluster {
namespace {

// Every placement weighs each shape on each node, and rarer ones barely change its choice.
constexpr std::size_t kMostShapes = 16;

}  // namespace

void DemandTally::count_replica(const Resources& request, std::int64_t sign) {
  if (request.gpus == 0) {
    tally(cpu_replicas_, request, sign);
  } else {
    tally(gpu_replicas_, {request.cpu_millis, request.memory_bytes, 0, request.gpus, 1}, sign);
  }
}

policy::Demand DemandTally::summary() const {
  std::vector<policy::GpuShape> shapes;
  shapes.reserve(gpu_replicas_.size());
  for (const auto& [request, replicas] : gpu_replicas_) shapes.push_back({request, replicas});

  policy::Demand demand;
  demand.shapes.resize(std::min(shapes.size(), kMostShapes));
  std::partial_sort_copy(shapes.begin(), shapes.end(), demand.shapes.begin(), demand.shapes.end(),
                         [](const policy::GpuShape& a, const policy::GpuShape& b) {
                           return std::tie(a.replicas, a.request) > std::tie(b.replicas, b.request);
                         });
  demand.gpu_leases = gpu_leases_;
  if (!cpu_replicas_.empty()) demand.largest_cpu_replica = cpu_replicas_.rbegin()->first;
  return demand;
}

}  // namespace bidgate::cluster
