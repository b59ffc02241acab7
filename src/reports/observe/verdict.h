#pragma once

#include "bidgate/api/observe.h"

namespace bidgate::reports {

// Gives the report its verdict and summary, from its figures.
void judge(api::Observed& report);

}  // namespace bidgate::reports
