#include "bidgate/model/devices.h"

namespace bidgate {

Devices devices_in(std::int64_t amd_gpus, const Extended& extended) {
  std::int64_t rdma_units = 0;
  for (const auto& [name, count] : extended) {
    if (name.starts_with(kRdmaPrefix)) rdma_units = std::max(rdma_units, count);
  }
  return Devices::capped(amd_gpus, rdma_units);
}

}  // namespace bidgate
