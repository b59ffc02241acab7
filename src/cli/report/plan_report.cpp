#include "plan_report.h"

#include <fmt/core.h>

#include <cmath>

#include "bidgate/cli/table.h"
#include "bidgate/text/json_writer.h"
#include "support.h"

namespace bidgate::cli {
namespace {

using planner::Plan;
using text::JsonWriter;

constexpr std::array kKeys{"cpu_millis", "memory_bytes", "ephemeral_storage_bytes", "gpus", "pods"};

double percent_used(const Plan& plan, Resource resource) {
  return 100 * static_cast<double>(plan.requested[resource]) /
         static_cast<double>(plan.allocatable[resource]);
}

// The most that a better plan could save, rounded up.
double gap_percent(const Plan& plan) {
  if (plan.usd_per_hour == plan.lower_bound) return 0;
  return std::ceil(10'000 * static_cast<double>((plan.usd_per_hour - plan.lower_bound).attos()) /
                   static_cast<double>(plan.usd_per_hour.attos())) /
         100;
}

std::string a_month(Decimal usd_per_hour) {
  return (usd_per_hour * planner::kHoursPerMonth).fixed(2);
}

void write_plan(JsonWriter& json, const Plan& plan, bool with_layouts) {
  json.begin_array("nodes");
  for (const Plan::Purchase& purchase : plan.nodes) {
    json.begin_object().member("type", purchase.type).member("count", purchase.count).end_object();
  }
  json.end_array().member("usd_per_hour", plan.usd_per_hour.str());
  json.member("usd_per_month", a_month(plan.usd_per_hour));
  json.member("lower_bound_usd_per_hour", plan.lower_bound.str());
  json.member("optimal", plan.usd_per_hour == plan.lower_bound)
      .member("gap_percent", gap_percent(plan));
  json.member("pods_in_free_room", plan.pods_in_free_room).begin_object("use");
  for (const Resource resource : kAllResources) {
    if (plan.allocatable[resource] == 0) continue;
    json.begin_object(kKeys.at(static_cast<std::size_t>(resource)));
    json.member("requested", plan.requested[resource])
        .member("allocatable", plan.allocatable[resource]);
    json.member("percent", std::round(10 * percent_used(plan, resource)) / 10).end_object();
  }
  json.end_object();
  if (!with_layouts) return;

  json.begin_array("layouts");
  for (const Plan::Purchase& purchase : plan.nodes) {
    for (const Plan::Layout& layout : purchase.layouts) {
      json.begin_object()
          .member("type", purchase.type)
          .member("nodes", layout.nodes)
          .begin_array("pods");
      for (const auto& [request, count] : layout.pods) {
        json.begin_object().member("count", count);
        for (const Resource resource : kAllResources) {
          if (resource != Resource::Pods)
            json.member(kKeys.at(static_cast<std::size_t>(resource)), request[resource]);
        }
        json.end_object();
      }
      json.end_array().end_object();
    }
  }
  json.end_array();
}

void write_sizes(JsonWriter& json, const planner::Sizes& sizes) {
  json.begin_array("sizes");
  for (const std::int64_t size : sizes) json.raw(format_cpus(size));
  json.end_array();
}

std::int64_t node_count(const Plan& plan) {
  std::int64_t count = 0;
  for (const Plan::Purchase& purchase : plan.nodes) count += purchase.count;
  return count;
}

void print_comparison(const PlanReport& report) {
  Table table({{"SIZES, IN CPU"},
               {"NODES", Align::Right},
               {"USD/HOUR", Align::Right},
               {"LOWER BOUND", Align::Right},
               {}});
  std::vector<std::string> problems;
  for (const planner::SizedPlan& one : report.compared) {
    std::string name = planner::describe(one.sizes);
    if (report.best_of > 0 && &one == &report.compared.back())
      name = fmt::format("best {}: {}", report.best_of, name);
    if (!one.plan) {
      table.add({name, "", "", "", {"does not fit", Colour::Red}});
      problems.push_back(name + ": " + one.problem);
      continue;
    }
    const bool cheapest = one.plan->usd_per_hour == report.chosen.plan->usd_per_hour;
    table.add({name,
               std::to_string(node_count(*one.plan)),
               one.plan->usd_per_hour.str(),
               one.plan->lower_bound.str(),
               {cheapest ? "cheapest" : "", Colour::Green}});
  }
  table.print();
  print_notes(problems);
  print_line();
}

void print_plan(const Plan& plan) {
  if (plan.nodes.empty())
    return print_line("Nothing to buy: all the pods fit in today's free room.");
  Table nodes(
      {{"TYPE"}, {"COUNT", Align::Right}, {"USD/HOUR", Align::Right}, {"USD/MONTH", Align::Right}});
  const auto add = [&](const Cell& name, std::int64_t count, Decimal usd_per_hour) {
    nodes.add({name, std::to_string(count), usd_per_hour.str(), a_month(usd_per_hour)});
  };
  for (const Plan::Purchase& purchase : plan.nodes)
    add(purchase.type, purchase.count, purchase.usd_per_hour);
  add({"total", Colour::Bold}, node_count(plan), plan.usd_per_hour);
  nodes.print();

  Table use({{"ON THE NEW NODES"},
             {"REQUESTED", Align::Right},
             {"ALLOCATABLE", Align::Right},
             {"USE", Align::Right}});
  for (const Resource resource : kAllResources) {
    if (plan.allocatable[resource] == 0) continue;
    const auto format = [&](std::int64_t amount) {
      if (resource == Resource::Gpu || resource == Resource::Pods) return std::to_string(amount);
      return resource == Resource::Cpu ? format_cpus(amount) : format_bytes(amount);
    };
    use.add({std::string(name_of(resource)), format(plan.requested[resource]),
             format(plan.allocatable[resource]),
             fmt::format("{:.0f}%", percent_used(plan, resource))});
  }
  print_line();
  use.print();
  print_line();
  if (plan.pods_in_free_room > 0) {
    print_line(fmt::format("Pods that go in today's free room: {}.", plan.pods_in_free_room));
  }
  print_line(fmt::format("Lower bound: {} USD an hour, so {}.", plan.lower_bound.str(),
                         gap_percent(plan) == 0
                             ? "no plan is cheaper"
                             : fmt::format("no plan saves more than {}%", gap_percent(plan))));
}

}  // namespace

void print_json(const PlanReport& report) {
  JsonWriter json;
  json.begin_object();
  if (report.chosen.plan) write_plan(json, *report.chosen.plan, true);
  if (!report.compared.empty()) {
    write_sizes(json, report.chosen.sizes);
    json.begin_array("compared");
    for (const planner::SizedPlan& one : report.compared) {
      write_sizes(json.begin_object(), one.sizes);
      if (one.plan) {
        write_plan(json, *one.plan, false);
      } else {
        json.member("problem", one.problem);
      }
      json.end_object();
    }
    json.end_array();
  }
  json.begin_array("notes");
  for (const std::string& note : report.notes) json.value(note);
  fmt::print("{}\n", json.end_array().end_object().str());
}

void print_tables(const PlanReport& report) {
  if (!report.compared.empty()) print_comparison(report);
  if (report.chosen.plan) print_plan(*report.chosen.plan);
  print_notes(report.notes);
}

}  // namespace bidgate::cli
