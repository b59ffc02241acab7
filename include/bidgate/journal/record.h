#pragma once

// What the journal holds. docs/journal-format.md has its format.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "bidgate/cluster/cluster.h"

namespace bidgate::journal {

inline constexpr int kJournalFormat = 3;

struct Placed {
  std::uint32_t service = 0;
  std::string node;
  std::int64_t replicas = 0;

  bool operator==(const Placed&) const = default;
};

std::vector<Placed> by_name(const policy::Placement& placement, const policy::ClusterView& view);

struct LeaseSpan {
  std::string namespace_name;
  Time started;
  std::optional<Time> ended;
};

// An order and its answer, or a quick check that was declined.
struct Answered {
  Order order;
  bool bid = false;
  std::vector<policy::ReasonCode> codes;
  std::optional<policy::Price> price;
  std::vector<Placed> placement;
  cluster::HoldId hold = 0;
  std::optional<LeaseSpan> lease;  // If the bid won.
  std::vector<Card> cards;  // What each part of the placement was priced on, if that is known.
};

struct Steered {
  Pod pod;
};

struct Configured {
  std::string rules;  // As config::decision_yaml writes them.
};

// As of when each kind of object was known to be current.
struct Freshness {
  std::optional<Time> nodes;
  std::optional<Time> namespaces;
  std::optional<Time> pods;
};

// A whole Cluster. The journal is cut only at these.
struct Checkpoint {
  // False after a start or a gap, when the records before it do not lead here.
  bool continues = false;
  std::string rules;
  // Each is absent before its first list.
  std::optional<std::vector<Node>> nodes;
  std::optional<std::vector<Lease>> leases;
  bool has_pods = false;
  Freshness fresh;
  policy::Sources sources;
  cluster::SavedState memory;
  std::shared_ptr<cluster::PodTable> pods;  // Stored apart from the rest.
};

using Record = std::variant<Checkpoint, Configured, cluster::Event, Steered, Answered>;

// Nodes count as one size if they agree to the nearest CPU and GiB.
struct NodeSize {
  std::int64_t cpus = 0;
  std::int64_t memory_gib = 0;
  std::int64_t gpus = 0;
  std::string gpu_model;

  auto operator<=>(const NodeSize&) const = default;
};

struct SizeUse {
  NodeSize size;  // All zero for the rarest sizes together, if there are too many.
  std::int64_t nodes = 0;
  Resources allocatable;
  Resources requested;
};

// Of the eligible nodes.
std::vector<SizeUse> use_by_size(const policy::ClusterView& view);

}  // namespace bidgate::journal
