#pragma once

#include "bidgate/history/workload.h"
#include "bidgate/text/field.h"

namespace bidgate::history {

// One replica like this pod, or template of one. What a plan cannot honour is noted in `needs`.
Service read_pod_template(const text::Field& field, Needs& needs);

}  // namespace bidgate::history
