#pragma once

#include "bidgate/history/workload.h"
#include "bidgate/text/field.h"

namespace bidgate::history {

// Adds the pods of one file's Kubernetes objects, or lists of them.
void add_manifests(const std::string& file, const std::vector<text::Field>& documents,
                   Needs& needs);

}  // namespace bidgate::history
