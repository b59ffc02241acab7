#pragma once

// When a paid lease counts as having no node.

#include "bidgate/reports/leases.h"

namespace bidgate::reports {

// A pod that has no node, or one that is down. Null if there is none.
const Pod* pod_without_node(const RunningLease& running, const NodeTest& is_up);
bool has_no_node(const RunningLease& running, const NodeTest& is_up, Time now);
// For a lease on the chain that has no namespace.
bool is_overdue(const LeasePrice& lease, Time now);

}  // namespace bidgate::reports
