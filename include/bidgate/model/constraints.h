#pragma once

// Where kube-scheduler lets a pod go. Labels are only ever compared, and a node can have hundreds,
// so their keys and values are kept as checksums.

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bidgate {

inline constexpr std::string_view kArchitectureLabel = "kubernetes.io/arch";
inline constexpr std::string_view kHostnameLabel = "kubernetes.io/hostname";
// Stands for the field metadata.name. No label's key has a space.
inline constexpr std::string_view kNameField = "field metadata.name";

// A whole number stands for itself, so that it can be ordered. Other text has the top bit set.
using LabelValue = std::uint32_t;
LabelValue label_value(std::string_view text);

struct NodeLabel {
  std::uint32_t key = 0;
  LabelValue value = 0;

  auto operator<=>(const NodeLabel&) const = default;
};

// Sorted. The hostname is left out where it is the node's name, so that like nodes have equal ones.
using NodeLabels = std::vector<NodeLabel>;

std::optional<LabelValue> value_on(std::string_view node, const NodeLabels& labels,
                                   std::uint32_t key);

struct Requirement {
  enum class Operator : std::uint8_t { In, NotIn, Exists, DoesNotExist, Gt, Lt };
  static constexpr auto kOperatorNames =
      std::to_array<std::string_view>({"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"});

  std::uint32_t key = 0;
  Operator how = Operator::In;
  std::vector<LabelValue> values;

  // By a node whose label of this key has that value, or that lacks it.
  bool met_by(std::optional<LabelValue> value) const;

  bool operator==(const Requirement&) const = default;
};

// The pods of its own lease that a pod must keep away from. A checksum of 0 stands for any.
struct AntiAffinity {
  std::uint32_t topology_key = 0;
  std::uint32_t service = 0;
  std::uint32_t interconnect_group = 0;

  bool operator==(const AntiAffinity&) const = default;
};

struct Constraints {
  // A node must meet all the requirements of one of these. They include the nodeSelector.
  std::vector<std::vector<Requirement>> node_terms;
  std::vector<AntiAffinity> anti_affinity;
  std::string tied_to;     // The name or the hostname of the one node that it waits for, if any.
  bool nominated = false;  // The scheduler chose that node, and is making room there.

  bool selects(std::string_view node, const NodeLabels& labels) const;
  bool operator==(const Constraints&) const = default;
};

}  // namespace bidgate
