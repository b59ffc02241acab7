#pragma once

// What keeps a node, or all of them, from taking leases, in words.

#include <optional>
#include <string>
#include <vector>

#include "bidgate/api/decision.h"
#include "bidgate/policy/reserve.h"

namespace bidgate::api {

// The worst first.
std::vector<Reason> troubles_of(const policy::NodeView& node, const Hardware& hardware);

// Those where the smallest replica, with a GPU or without, could go.
std::int64_t nodes_taking_leases(const policy::ClusterView& view, const policy::Settings& settings);

struct Standstill {
  std::string why;    // "no node can take a lease: 3 are cordoned". It names no node.
  bool full = false;  // Some node is well, and only lacks room.
};

// Nothing as soon as one node takes leases, so it is quick while all is well.
std::optional<Standstill> standstill_of(const policy::ClusterView& view,
                                        const policy::Settings& settings);

}  // namespace bidgate::api
