#pragma once

// Everything that a decision reads besides the order and the settings. It is a plain value, so a
// copy can go to another thread.

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bidgate/model/decimal.h"
#include "bidgate/model/objects.h"
#include "bidgate/model/resources.h"
#include "bidgate/policy/settings.h"

namespace bidgate::policy {

// An index into ClusterView::nodes.
using NodeId = std::uint32_t;

// All that one open bid holds on one node.
struct HeldShare {
  std::uint64_t bid = 0;
  Resources amounts;
};

// A node's Devices, in the same four accounts as its Resources.
struct DeviceAccounts {
  Devices allocatable, used, pending, held;

  std::int64_t unheld_rdma_units() const {
    return std::max(allocatable.rdma_units - used.rdma_units - pending.rdma_units, 0);
  }
  std::int64_t available_rdma_units() const { return unheld_rdma_units() - held.rdma_units; }
};

// The labels do not say which cards are time-sliced, so all are taken to be sliced alike.
inline std::int64_t slices_per_card(std::int64_t allocatable, std::int64_t cards) {
  return cards == 0 ? 1 : std::clamp<std::int64_t>(allocatable / cards, 1, UINT16_MAX);
}

struct NodeView {
  Exclusion exclusion = Exclusion::Absent;
  bool two_vendors = false;         // Of GPUs, between its labels and its allocatable.
  std::uint16_t slices = 1;         // How many allocatable GPUs each of its cards makes.
  std::uint32_t hardware = 0;       // An index into ClusterView::hardware.
  std::int64_t installed_gpus = 0;  // The larger of its labels' count and its allocatable.
  std::int64_t passthrough_gpus = 0;
  Resources allocatable;
  Resources used;     // By pods bound to it.
  Resources pending;  // By pods that are expected here: unbound ones, and replacements.
  Resources held;     // By bids.
  Resources leased;   // The part of `used` that is tenants' pods.
  std::string name;
  DeviceAccounts devices;
  std::vector<HeldShare> gpu_bids;  // The part of `held` that is for orders with GPUs.
  std::vector<HeldShare> cpu_bids;  // The rest, on a node with GPUs. Both are sorted by bid.
  std::vector<Resources> leaving;   // The part of `leased` that is pods with GPUs being deleted.

  // Negative amounts give room back.
  void hold(const HeldShare& share, bool order_has_gpus, const Devices& its_devices = {});
  void expect(const Resources& amounts, const Devices& their_devices) {
    pending += amounts;
    devices.pending += their_devices;
  }
  void forget_holds() {
    held = {};
    devices.held = {};
    gpu_bids.clear();
    cpu_bids.clear();
  }

  bool eligible() const { return exclusion == Exclusion::None; }
  Resources free() const { return (allocatable - used).at_least_zero(); }
  Resources available() const { return (allocatable - used - pending - held).at_least_zero(); }

  // A held GPU is still idle, since most bids lose. So is an unhealthy one, since it comes back.
  std::int64_t idle_gpus() const {
    return std::max<std::int64_t>(installed_gpus - used.gpus - pending.gpus, 0);
  }
};

// The running GPU replicas of one size.
struct GpuShape {
  Resources request;
  std::int64_t replicas = 0;

  bool operator==(const GpuShape&) const = default;
};

// What running leases say about the orders to come.
struct Demand {
  std::vector<GpuShape> shapes;  // The most common ones, commonest first.
  std::int64_t gpu_leases = 0;
  Resources largest_cpu_replica;  // By CPU, then memory. Zero if there is none.

  // Whether rules may go by it. Fewer leases would let one tenant set them.
  bool telling() const { return gpu_leases >= 5; }
  bool operator==(const Demand&) const = default;
};

// What an idle GPU keeps until leases show otherwise.
inline constexpr Resources kStartingReserve{4 * kMillisPerCpu, 16 * kGibibyte, 10 * kGibibyte};

// What to expect for the idle GPUs of one model. The amounts are for each GPU.
struct GpuForecast {
  std::string model;
  std::int64_t leases = 0;                     // That the amounts were learnt from, one an owner.
  std::int64_t leased_percent = 0;             // Of these GPUs, now or lately.
  std::int64_t quiet_days = 0;                 // Since one was last leased.
  bool wanted = false;                         // Enough that a GPU order should not strand them.
  Resources typical = kStartingReserve;        // What the median lease takes.
  Resources ample = kStartingReserve;          // What covers large leases too.
  Resources worth_keeping = kStartingReserve;  // As much of that as the GPU's income pays for.

  bool operator==(const GpuForecast&) const = default;
};

// The model that a node's GPUs are forecast under. It is empty if they have no label.
inline std::string_view model_of(const Hardware& hardware) {
  return hardware.cards.empty() ? std::string_view() : hardware.cards.front().card.model;
}

// GPUs that an owner with a contract has on one kind of node. Lists of them are by owner.
struct ContractGpus {
  std::string owner;
  std::uint32_t hardware = 0;
  std::int64_t gpus = 0;
};

// A figure from outside the cluster.
template <typename Value>
struct Source {
  bool configured = false;
  bool stale = false;          // Configured, and never fetched or past its maximum age.
  std::optional<Value> value;  // The last good one.

  bool operator==(const Source&) const = default;
};

using StorageByClass = std::map<std::string, std::int64_t>;

struct Sources {
  Source<Decimal> akt_usd;
  Source<std::shared_ptr<const Addresses>> allow_list;
  Source<std::shared_ptr<const Addresses>> deny_list;
  Source<StorageByClass> storage_bytes;  // Free, with open bids already taken off.
  Source<std::int64_t> ips;              // Not in use. Open bids are not taken off.

  bool operator==(const Sources&) const = default;
};

// What an order leases besides room on nodes, and the room that it takes.
struct StorageAndIps {
  std::int64_t storage_bytes = 0;
  std::int64_t ips = 0;
  Resources request;
};

// What open bids hold across the cluster.
struct Held {
  std::int64_t bids = 0;  // Those in the provider's count.
  std::int64_t storage_bytes = 0;
  std::int64_t ips = 0;
  std::map<std::uint64_t, StorageAndIps> by_bid;   // Those that hold either.
  std::map<Resources, std::int64_t> cpu_replicas;  // By size, if a rule reads them.
  std::vector<ContractGpus> under_contract;
};

// A node in the provider's own count.
struct CountedNode {
  NodeId node = 0;
  std::uint32_t hardware = 0;
  Resources room;
};

struct ClusterView {
  // Why the nodes cannot be trusted, such as "the first sync has not finished". Empty if they can.
  std::string doubt;
  std::vector<NodeView> nodes;  // In no order. Reports leave out those that are Absent.
  std::vector<Hardware> hardware{Hardware{}};
  Demand demand;
  std::vector<GpuForecast> forecasts;        // By model. One that has none is at its start.
  std::vector<ContractGpus> under_contract;  // Those that run.
  Sources sources;
  Held held;
  // The room that the provider believes in, as provider_count.h works it out. It is current only
  // in a view that says so, and empty where nobody keeps it.
  std::vector<CountedNode> provider_count;
};

// The index of `hardware` in the view, which is added if it is new.
std::uint32_t intern(ClusterView& view, const Hardware& hardware);

// Sets what the node's own object says, and leaves the rest.
void describe_node(ClusterView& view, NodeId id, const Node& node);

}  // namespace bidgate::policy
