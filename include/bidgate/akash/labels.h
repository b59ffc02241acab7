#pragma once

// The labels that the provider and its operators put on nodes, namespaces and pods.

#include <optional>
#include <string_view>
#include <vector>

#include "bidgate/model/objects.h"

namespace bidgate::akash {

inline constexpr std::string_view kServiceLabel = "akash.network/manifest-service";
inline constexpr std::string_view kInterconnectGroupLabel = "akash.network/interconnect-group";

struct Label {
  std::string_view key;
  std::string_view value;
};

using Labels = std::vector<Label>;

// The GPUs, storage classes and architecture that a node advertises. A capability whose value is
// not a count above 0 advertises nothing, since no lease pod's affinity would match it.
Hardware hardware_of(const Labels& labels);

// Whether lease pods, which require akash.network=true, can go on this node.
bool is_akash_node(const Labels& labels);

// Akash's own operators also carry akash.network=true, so that label alone is no lease.
bool is_lease_pod(const Labels& labels);

// Nothing if there is no such label.
std::optional<std::string_view> value_of(const Labels& labels, std::string_view key);

// The name of a lease pod's service, which is also that of the tenant's container.
std::optional<std::string_view> service_of(const Labels& labels);

// The tenant, if these are the labels of a lease's namespace.
std::optional<std::string_view> lease_owner(const Labels& labels);

}  // namespace bidgate::akash
