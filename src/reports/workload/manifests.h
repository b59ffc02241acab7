#pragma once

#include "bidgate/planner/workload.h"
#include "bidgate/text/field.h"

namespace bidgate::reports {

// Adds the pods of one file's Kubernetes objects, or lists of them.
void add_manifests(const std::string& file, const std::vector<text::Field>& documents,
                   planner::Needs& needs);

}  // namespace bidgate::reports
