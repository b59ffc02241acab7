#pragma once

// `bidgate plan`.

#include "bidgate/api/decision.h"
#include "bidgate/planner/plan.h"

namespace bidgate::api {

struct Purchase {
  std::string type;
  std::int64_t count = 0;
  Unwritten<Decimal> usd_per_hour;
};
BIDGATE_DESCRIBE(Purchase, type, count, usd_per_hour)

struct PlannedUse {
  std::int64_t requested = 0, allocatable = 0;
  Rounded percent;
};
BIDGATE_DESCRIBE(PlannedUse, requested, allocatable, percent)

struct Plan {
  std::vector<Purchase> nodes;
  Decimal usd_per_hour;
  Money usd_per_month;
  Decimal lower_bound_usd_per_hour;
  bool optimal = false;
  double gap_percent = 0;  // The most that a better plan could save, rounded up.
  std::int64_t pods_in_free_room = 0;
  std::map<Resource, PlannedUse> use;
};
BIDGATE_DESCRIBE(Plan, nodes, usd_per_hour, usd_per_month, lower_bound_usd_per_hour, optimal,
                 gap_percent, pods_in_free_room, use)

struct LikePods {
  std::int64_t count = 0;
  Flat<Size> size;
  std::int64_t gpus = 0;
};
BIDGATE_DESCRIBE(LikePods, count, size, gpus)

struct Layout {
  std::string type;
  std::int64_t nodes = 0;
  std::vector<LikePods> pods;
};
BIDGATE_DESCRIBE(Layout, type, nodes, pods)

struct SizedPlan {
  std::vector<Json> sizes;  // In CPUs.
  std::optional<Flat<Plan>> plan;
  std::optional<std::string> problem;  // Why there is none.
};
BIDGATE_DESCRIBE(SizedPlan, sizes, plan, problem)

struct PlanReport {
  std::optional<Flat<Plan>> plan;
  std::optional<std::vector<Layout>> layouts;
  std::optional<std::vector<Json>> sizes;
  std::optional<std::vector<SizedPlan>> compared;
  std::vector<std::string> notes;
  std::int64_t left_out = 0;  // Declined orders and checks.
};
BIDGATE_DESCRIBE(PlanReport, plan, layouts, sizes, compared, left_out, notes)

PlanReport report_of(const planner::Plan& plan);
// Its own plan is the cheapest of these.
PlanReport report_of(const std::vector<planner::SizedPlan>& compared);

}  // namespace bidgate::api
