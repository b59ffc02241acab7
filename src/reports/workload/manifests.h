#pragma once

#include "bidgate/planner/workload.h"
#include "documents.h"

namespace bidgate::reports {

// Adds the pods of one file's Kubernetes objects, or lists of them.
void add_manifests(const std::string& file, const Documents& documents, planner::Needs& needs);

}  // namespace bidgate::reports
