#pragma once

// All that changes a Cluster, besides bids, admissions and settings.

#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "bidgate/cluster/chain_news.h"
#include "bidgate/cluster/lease_table.h"
#include "bidgate/cluster/pod_table.h"
#include "bidgate/model/objects.h"
#include "bidgate/model/provider_status.h"
#include "bidgate/policy/cluster_view.h"

namespace bidgate::cluster {

enum class Kind : std::uint8_t { Nodes, Namespaces, Pods };

struct NodeSeen {
  Node node;
};
struct NodeGone {
  std::string name;
};
struct PodSeen {
  Pod pod;
};
struct PodGone {
  std::string namespace_name;
  std::string name;
};
struct LeaseSeen {
  Lease lease;
};
struct LeaseGone {
  std::string namespace_name;
};

// A finished list replaces all that was known of its kind. Applying one leaves the old table in
// the event, so that the caller can free it on another thread.
struct NodesListed {
  std::vector<Node> nodes;
};
struct LeasesListed {
  std::shared_ptr<LeaseTable> table;
};
struct PodsListed {
  std::shared_ptr<PodTable> table;
};

// Everything of this kind up to `as_of` has been applied. Nothing else makes the view fresh.
// A snapshot never ages: it is fresh as of Time::max().
struct Fresh {
  Kind kind = Kind::Nodes;
  Time as_of;
};

struct StatusFetched {
  ProviderStatus status;
  Time requested;
  // The reservation_totals() of the orders that were waiting for their answer when the status was
  // requested, and still are. The provider lists them as pending, although they have no hold.
  std::vector<Resources> deciding;
};

// The provider did not answer, or has no inventory yet.
struct StatusFailed {};

struct SourcesChanged {
  policy::Sources sources;
};

// Lets holds expire, and move off nodes that no longer have room, while no orders come.
struct Tick {};

using Event = std::variant<NodeSeen, NodeGone, PodSeen, PodGone, LeaseSeen, LeaseGone, NodesListed,
                           LeasesListed, PodsListed, Fresh, StatusFetched, StatusFailed,
                           SourcesChanged, ChainRead, Tick>;

}  // namespace bidgate::cluster
