#pragma once

// The rules that judge a node: update headroom and the GPU reserve.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bidgate/policy/cluster_view.h"
#include "bidgate/policy/settings.h"

namespace bidgate::policy {

// One node as those rules see it.
struct Room {
  Resources available;
  Resources headroom;
  Resources per_gpu;  // Set aside for each idle GPU.
  std::int64_t idle_gpus = 0;
  const NodeView* unsettled = nullptr;  // The node, if it has open bids or leaving pods.
  Resources guarded;                    // The part of `per_gpu` that GPU orders must respect too.

  // What idle GPUs need beyond what bids on them already hold. So a bid is charged the larger of
  // its own amounts and its GPUs' reserve, which covers it whether it wins or loses.
  std::int64_t reserved(Resource resource) const;
  Resources reserved() const;

  // The least GPU order that is expected here.
  Resources one_gpu_at_the_reserve() const { return per_gpu.at_least({1, 1, 0, 1}); }

  // The most that a share without GPUs may take.
  Resources open_to_cpu_orders() const {
    return (available - headroom - reserved()).at_least_zero();
  }

  Room after(const Resources& share) const {
    return {available - share, headroom, per_gpu, idle_gpus - share.gpus, unsettled, guarded};
  }
};

// An exact number of GPUs that need not be whole.
struct GpuFraction {
  std::int64_t numerator = 0;
  std::int64_t denominator = 1;
  Resource scarcest = Resource::Cpu;

  double approximate() const {
    return static_cast<double>(numerator) / static_cast<double>(denominator);
  }
};

// How many of the idle GPUs lack their reserve of the scarcest resource.
GpuFraction stranded_gpus(const Room& room);

// Works out each node's Room. Make one for a pass over a view, which must outlive it.
class Rooms {
 public:
  Rooms(const ClusterView& view, const Reserves& reserves);

  Room of(const NodeView& node) const;

  // With room for a typical lease in place of the reserve, which may be more.
  Room typical_of(const NodeView& node) const;
  GpuFraction stranded_on(const NodeView& node) const { return stranded_gpus(typical_of(node)); }
  // What a GPU keeps that is sure to be wanted.
  Resources unfaded_on(const NodeView& node) const;

  // Why each GPU keeps what it does, such as "the amount in the config".
  std::string why(const NodeView& node) const;
  std::string why(const NodeView& node, Resource resource) const;
  // Likewise for the part that it keeps from GPU orders.
  std::string why_guarded(const NodeView& node, Resource resource) const;
  bool follow_demand() const { return follow_demand_; }

 private:
  struct Basis {
    Resources floor;
    const GpuForecast* forecast = nullptr;  // Null if the reserve does not follow demand.
  };

  std::string why(const NodeView& node, std::span<const Resource> resources) const;

  UpdateHeadroom headroom_;
  bool follow_demand_;
  std::vector<Basis> by_hardware_;
};

// A share is all that one order would put on one node. Each rule takes a share that fits, and is
// true for a share that it does not judge. It must hold whether open bids win or lose.
bool keeps_headroom(const Room& room, const Resources& share);
bool keeps_gpu_reserve(const Room& room, const Resources& share);
bool strands_few_gpus(const Room& room, const Resources& share, Decimal max_stranded_per_gpu);

// Whether this pod, which is being deleted, will leave its GPUs without their reserve.
bool strands_by_leaving(const Room& room, const Resources& pod);

// The node as it would be after an outcome of its open bids in which the share strands too many.
std::optional<Room> room_where_it_strands(const Room& whole_room, const Resources& share,
                                          Decimal max_stranded_per_gpu);

}  // namespace bidgate::policy
