#pragma once

#include <cstdint>
#include <map>

#include "bidgate/policy/cluster_view.h"

namespace bidgate::cluster {

// Counts running lease replicas by size, and GPU leases. A sign of 1 adds, and -1 takes back.
class DemandTally {
 public:
  void count_replica(const Resources& request, std::int64_t sign);
  void count_gpu_lease(std::int64_t sign) { gpu_leases_ += sign; }

  policy::Demand summary() const;

 private:
  std::map<Resources, std::int64_t> gpu_replicas_;
  std::map<Resources, std::int64_t> cpu_replicas_;
  std::int64_t gpu_leases_ = 0;
};

}  // namespace bidgate::cluster
