#include "bidgate/api/troubles.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "bidgate/model/draft.h"
#include "bidgate/policy/gpu_pool.h"

namespace bidgate::api {
namespace {

using policy::NodeView;

constexpr Resources kSmallestReplica{kChainMin.cpu_millis, kChainMin.memory_bytes,
                                     kChainMin.ephemeral_storage_bytes, 0, 1};

struct ExclusionWords {
  std::string_view state;  // Follows "3 are".
  std::string_view detail;
};

ExclusionWords words_of(Exclusion exclusion) {
  switch (exclusion) {
    case Exclusion::NotReady:
      return {"not ready", ": its kubelet does not report Ready"};
    case Exclusion::Cordoned:
      return {"cordoned", ", until `kubectl uncordon`"};
    case Exclusion::NotAkash:
      return {"not labelled akash.network=true", ""};
    case Exclusion::Tainted:
      return {"tainted", " with NoSchedule or NoExecute, which leases do not tolerate"};
    case Exclusion::Unreadable:
      return {"unreadable", ": the log says what is wrong with it, or with a pod on it"};
    case Exclusion::None:
    case Exclusion::Absent:
      break;
  }
  return {};
}

// Bids hold slots too, but only for minutes.
bool lacks_pod_slots(const NodeView& node) {
  return node.used.pods + node.pending.pods >= node.allocatable.pods;
}

bool lacks_allocatable(const NodeView& node) {
  return std::ranges::any_of(policy::kReserved,
                             [&](Resource resource) { return node.allocatable[resource] == 0; });
}

// Labels count the cards that are installed, and allocatable the healthy ones.
std::int64_t dead_gpus(const NodeView& node, const Hardware& hardware) {
  const std::int64_t missing = node.installed_gpus - node.allocatable.gpus - node.passthrough_gpus;
  if (!node.two_vendors || node.passthrough_gpus > 0) return missing;
  // One vendor's time slices must not hide the other's dead card.
  const policy::CardCounts cards = policy::count_cards({}, hardware);
  const std::int64_t amd = node.devices.allocatable.amd_gpus;
  return std::max<std::int64_t>(cards.amd.accepted - amd, 0) +
         std::max<std::int64_t>(cards.nvidia.accepted - (node.allocatable.gpus - amd), 0);
}

constexpr std::string_view kFull = "full";

// Of a node that takes no leases. It follows "3 are".
std::string_view state_of(const NodeView& node, const Hardware& hardware) {
  if (!node.eligible()) return words_of(node.exclusion).state;
  if (lacks_pod_slots(node)) return "out of pod slots";
  if (lacks_allocatable(node)) return "without allocatable CPU, memory or disk";
  if (!kSmallestReplica.fits_in(node.available())) return kFull;
  const bool unsellable = dead_gpus(node, hardware) + policy::unlabelled_gpus(node, hardware) > 0;
  return unsellable ? "kept for GPUs that are dead or unlabelled" : kFull;
}

bool takes_leases(const NodeView& node, const Hardware& hardware, const policy::Rooms& rooms,
                  policy::Mode mode) {
  if (!node.eligible() || !kSmallestReplica.fits_in(node.available())) return false;
  if (mode == policy::Mode::Observe) return true;
  const policy::Room room = rooms.of(node);
  return (room.available.gpus > 0 && !hardware.cards.empty()) ||
         (policy::keeps_headroom(room, kSmallestReplica) &&
          policy::keeps_gpu_reserve(room, kSmallestReplica));
}

}  // namespace

std::vector<Reason> troubles_of(const NodeView& node, const Hardware& hardware) {
  std::vector<Reason> troubles;
  const auto add = [&](std::string_view code, std::string message) {
    troubles.push_back({std::string(code), std::move(message)});
  };
  // A node with no GPUs that was never Akash's, such as the control plane's, is meant to be so.
  if (node.exclusion == Exclusion::NotAkash && node.installed_gpus == 0) return troubles;
  if (!node.eligible()) {
    const auto [state, detail] = words_of(node.exclusion);
    add(name_of(node.exclusion), fmt::format("{}{}", state, detail));
    if (node.exclusion == Exclusion::Unreadable) return troubles;
  }
  if (lacks_pod_slots(node)) {
    add("no_pod_slots", node.allocatable.pods == 0
                            ? "no pod slots: its kubelet allows no pods"
                            : fmt::format("no pod slots: the kubelet's limit of {} is reached",
                                          counted(node.allocatable.pods, "pod")));
  }
  for (const Resource resource : policy::kReserved) {
    if (node.allocatable[resource] > 0) continue;
    add("no_allocatable", fmt::format("its kubelet offers {}", describe(resource, 0)));
  }
  if (const std::int64_t dead = dead_gpus(node, hardware); dead > 0) {
    add("dead_gpus", fmt::format("{} of {} dead: labelled, but not offered by the device plugin",
                                 dead, counted(node.installed_gpus, "GPU")));
  }
  if (const std::int64_t bare = policy::unlabelled_gpus(node, hardware); bare > 0) {
    add("unlabelled_gpus",
        counted(bare, "GPU") +
            " cannot be sold, for lack of a label akash.network/capabilities.gpu.*");
  }
  for (const Resource resource : policy::kReserved) {
    const std::int64_t whole = node.allocatable[resource];
    if (whole == 0 || node.used[resource] <= whole) continue;
    add("overcommitted",
        fmt::format("its pods ask for {}, and it has {}", describe(resource, node.used[resource]),
                    format_amount(resource, whole)));
  }
  return troubles;
}

std::int64_t nodes_taking_leases(const policy::ClusterView& view,
                                 const policy::Settings& settings) {
  const policy::Rooms rooms(view, settings.reserve);
  return std::ranges::count_if(view.nodes, [&](const NodeView& node) {
    return takes_leases(node, view.hardware[node.hardware], rooms, settings.mode);
  });
}

std::optional<Standstill> standstill_of(const policy::ClusterView& view,
                                        const policy::Settings& settings) {
  const policy::Rooms rooms(view, settings.reserve);
  std::map<std::string_view, std::int64_t> by_state;
  for (const NodeView& node : view.nodes) {
    if (node.exclusion == Exclusion::Absent) continue;
    const Hardware& hardware = view.hardware[node.hardware];
    if (takes_leases(node, hardware, rooms, settings.mode)) return std::nullopt;
    ++by_state[state_of(node, hardware)];
  }
  std::vector<std::string> counts;
  counts.reserve(by_state.size());
  for (const auto& [state, nodes] : by_state) {
    counts.push_back(fmt::format("{} {} {}", nodes, nodes == 1 ? "is" : "are", state));
  }
  if (counts.empty()) counts.emplace_back("the cluster has none");
  return Standstill{fmt::format("no node can take a lease: {}", fmt::join(counts, ", ")),
                    by_state.contains(kFull)};
}

}  // namespace bidgate::api
