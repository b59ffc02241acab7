#pragma once

#include "bidgate/planner/workload.h"
#include "bidgate/text/field.h"

namespace bidgate::reports {

// `pod` is the DaemonSet's template, or else one of its running pods, which stands for it until
// the object itself comes. Throws InputError.
void add_daemon_set(std::string id, const text::Field& pod, bool from_a_pod, planner::Needs& needs);

}  // namespace bidgate::reports
