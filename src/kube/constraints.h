#pragma once

// A pod's selectors and required affinity, and the labels of a node that they are tested on.

#include <string>

#include "bidgate/model/constraints.h"
#include "fields.h"

namespace bidgate::kube {

NodeLabels node_labels_of(std::string_view name, const akash::Labels& labels);

// For a pod with no node. Nothing unless it is nominated to one, or names just one.
std::optional<Constraints> tie_of(const text::Field& pod);

// For a new pod of this lease. If they turn on pods that bidgate cannot see, they select no node.
Constraints constraints_of(const text::Field& pod, std::string_view lease);

}  // namespace bidgate::kube
