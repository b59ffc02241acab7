#include "bidgate/api/plan.h"

#include <cmath>

namespace bidgate::api {
namespace {

Plan plan_of(const planner::Plan& found) {
  Plan plan{.usd_per_hour = found.usd_per_hour,
            .usd_per_month = {found.usd_per_hour * planner::kHoursPerMonth},
            .lower_bound_usd_per_hour = found.lower_bound,
            .optimal = found.usd_per_hour == found.lower_bound,
            .pods_in_free_room = found.pods_in_free_room};
  if (!plan.optimal) {
    const auto gap = static_cast<double>((found.usd_per_hour - found.lower_bound).attos());
    plan.gap_percent =
        std::ceil(10'000 * gap / static_cast<double>(found.usd_per_hour.attos())) / 100;
  }
  for (const planner::Plan::Purchase& purchase : found.nodes) {
    plan.nodes.push_back({purchase.type, purchase.count, {purchase.usd_per_hour}});
  }
  for (const Resource resource : kAllResources) {
    const std::int64_t part = found.requested[resource];
    const std::int64_t whole = found.allocatable[resource];
    if (whole == 0) continue;
    plan.use[resource] = {
        part, whole, {100 * static_cast<double>(part) / static_cast<double>(whole), 10}};
  }
  return plan;
}

std::vector<Json> sizes_of(const planner::Sizes& sizes) {
  std::vector<Json> numbers;
  for (const std::int64_t size : sizes) numbers.push_back({format_cpus(size)});
  return numbers;
}

}  // namespace

PlanReport report_of(const planner::Plan& plan) {
  std::vector<Layout> layouts;
  for (const planner::Plan::Purchase& purchase : plan.nodes) {
    for (const planner::Plan::Layout& layout : purchase.layouts) {
      layouts.push_back({purchase.type, layout.nodes});
      for (const auto& [request, count] : layout.pods) {
        layouts.back().pods.push_back({count, size_of(request), request.gpus});
      }
    }
  }
  return {plan_of(plan), std::move(layouts)};
}

PlanReport report_of(const std::vector<planner::SizedPlan>& compared) {
  PlanReport report{.sizes = std::vector<Json>()};
  std::vector<SizedPlan> rows;
  for (const planner::SizedPlan& one : compared) {
    SizedPlan& row = rows.emplace_back(SizedPlan{sizes_of(one.sizes)});
    if (!one.plan) {
      row.problem = one.problem;
      continue;
    }
    row.plan = plan_of(*one.plan);
    if (report.plan && report.plan->usd_per_hour <= one.plan->usd_per_hour) continue;
    report = report_of(*one.plan);
    report.sizes = row.sizes;
  }
  report.compared = std::move(rows);
  return report;
}

}  // namespace bidgate::api
