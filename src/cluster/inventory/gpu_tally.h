#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "bidgate/policy/cluster_view.h"

namespace bidgate::cluster {

// A share of `total` for each of the GPUs.
Resources for_each_of(std::int64_t gpus, const Resources& total);

// The GPUs on each kind of hardware, kept in step with the nodes.
class GpuTally {
 public:
  struct Count {
    std::int64_t gpus = 0;  // That are leased, or could be.
    std::int64_t leased = 0;
    std::map<Resources, std::int64_t> shares;  // How many nodes have this much for each GPU.
  };

  // For whenever the node may have changed.
  void recount(policy::NodeId id, const policy::NodeView& node);

  // Only of the hardware that some node with GPUs has.
  const std::map<std::uint32_t, Count>& by_hardware() const { return by_hardware_; }
  // The hardware whose count has changed since the last call.
  std::set<std::uint32_t> take_changed() { return std::exchange(changed_, {}); }

 private:
  struct Part {
    std::uint32_t hardware = 0;
    std::int64_t gpus = 0;
    std::int64_t leased = 0;
    Resources share;

    bool operator==(const Part&) const = default;
  };

  void count(const Part& part, std::int64_t sign);

  std::vector<std::optional<Part>> parts_;  // By node.
  std::map<std::uint32_t, Count> by_hardware_;
  std::set<std::uint32_t> changed_;
};

}  // namespace bidgate::cluster
