#pragma once

#include <string>
#include <vector>

#include "bidgate/planner/plan.h"

namespace bidgate::cli {

struct PlanReport {
  planner::SizedPlan chosen;  // With no sizes if none were compared.
  std::vector<planner::SizedPlan> compared;
  std::size_t best_of = 0;  // If above 0, the last of those is the best set of that many.
  std::vector<std::string> notes;
};

void print_json(const PlanReport& report);
void print_tables(const PlanReport& report);

}  // namespace bidgate::cli
