#pragma once

#include "bidgate/planner/workload.h"
#include "bidgate/text/field.h"

namespace bidgate::reports {

// No API server has checked these files, and a key that is misspelt, or belongs `elsewhere`, would
// change what is bought. Throws InputError.
void refuse_slips(const text::Field& map, const std::vector<std::string_view>& here,
                  const std::vector<std::string_view>& elsewhere);

// One replica like this pod, or template of one. What a plan cannot honour is noted in `needs`.
Service read_pod_template(const text::Field& field, planner::Needs& needs);

// Adds what it says of where its replicas go, as far as a plan honours that.
void read_placement(const text::Field& field, Service& service, planner::Needs& needs);

}  // namespace bidgate::reports
