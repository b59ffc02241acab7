#pragma once

#include "bidgate/planner/node_selector.h"
#include "bidgate/text/field.h"

namespace bidgate::reports {

// A pod that its controller has tied to one node tells which nodes its siblings go on, once that
// tie is ignored.
enum class NodeNames : bool { Ignored, Count };

// Of a pod's `spec`. Throws InputError.
planner::NodeSelector read_node_selector(const text::Field& spec, NodeNames names);

}  // namespace bidgate::reports
