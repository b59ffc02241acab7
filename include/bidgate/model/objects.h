#pragma once

// The little that bidgate keeps of Kubernetes' objects.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bidgate/model/constraints.h"
#include "bidgate/model/devices.h"
#include "bidgate/model/gpu.h"
#include "bidgate/model/order_id.h"
#include "bidgate/model/resources.h"
#include "bidgate/model/time.h"

namespace bidgate {

// Why no lease can go on a node.
enum class Exclusion : std::uint8_t {
  None,
  Absent,  // Pods or holds name it, but there is no such node.
  NotReady,
  Cordoned,
  NotAkash,
  Tainted,
  Unreadable,  // The node, or a pod on it, could not be read, so its room is unknown.
};

// "not_ready", "cordoned" and so on.
std::string_view name_of(Exclusion exclusion);

// What a node's labels advertise. Both lists are sorted.
struct Hardware {
  std::vector<InstalledCards> cards;
  std::vector<std::string> storage_classes;
  std::string architecture;  // Empty if it is not known.

  auto operator<=>(const Hardware&) const = default;
};

struct Node {
  std::string name;
  Exclusion exclusion = Exclusion::None;
  Resources allocatable;  // `gpus` counts only the healthy ones.
  Hardware hardware;
  // Cards that only confidential pods can use. They are not in `allocatable`, since an order does
  // not say whether it is confidential.
  std::int64_t passthrough_gpus = 0;
  std::optional<std::int64_t> amd_gpus;  // That part of the allocatable ones, if it is known.
  Extended extended;                     // Allocatable.
  NodeLabels labels;

  bool operator==(const Node&) const = default;
};

// A pod that holds or wants room. One that has Succeeded or Failed is treated as deleted.
struct Pod {
  std::string namespace_name;
  std::string name;
  std::string node;                   // Empty until it is bound.
  Resources request;                  // With one pod slot, and `ram` volumes counted as memory.
  std::int64_t ram_volume_bytes = 0;  // That part of the request's memory.
  bool lease = false;                 // It carries the labels of a tenant's pod.
  bool starting = false;              // Not Ready, and not being deleted.
  bool unreadable = false;            // Its request is unknown, which excludes its node.
  std::string preferred_node;         // Where the webhook steered it.
  Hardware needs;                     // From its required affinity. The cards' counts are unused.
  std::int64_t passthrough_gpus = 0;  // That part of the request's GPUs.
  std::int64_t amd_gpus = 0;          // Likewise.
  Extended extended;
  // Only for a pod that is being admitted, or that waits for one node.
  std::optional<Constraints> constraints;

  // The rest is for leases' pods alone.
  std::uint32_t service = 0;   // A checksum of its service's name, or 0 if that is not known.
  std::uint32_t revision = 0;  // Likewise of its template's hash, which an update changes.
  std::uint32_t interconnect_group = 0;  // Likewise of its group's name, or 0 if it has none.
  Resources unordered;  // What sidecars and its runtime add to the order's amounts.
  std::optional<std::int64_t> grace_seconds;  // Once it is being deleted: how long it may take.

  Resources as_ordered() const { return request - unordered; }
  Devices devices() const { return devices_in(amd_gpus, extended); }
  bool tied() const { return constraints && !constraints->tied_to.empty(); }
  bool stopping() const { return grace_seconds.has_value(); }
  bool operator==(const Pod&) const = default;
};

// A namespace that the provider made for a lease. Other namespaces are not kept.
struct Lease {
  std::string namespace_name;
  std::string owner;
  Time created;
  bool closing = false;  // The namespace is being deleted.
  OrderNumber number;    // If its labels give one.

  bool operator==(const Lease&) const = default;
};

}  // namespace bidgate
