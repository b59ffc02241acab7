#include "bidgate/api/plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "bidgate/api/inventory.h"
#include "bidgate/kube/snapshot.h"
#include "bidgate/reports/replay.h"
#include "bidgate/reports/workload.h"
#include "bidgate/text/amounts.h"
#include "bidgate/text/field.h"
#include "bidgate/text/file.h"
#include "bidgate/text/strings.h"
#include "flags.h"
#include "fleet/own_daemon.h"
#include "report/journal_input.h"
#include "report/output.h"

namespace bidgate::cli {
namespace {

struct PlanOptions {
  std::string catalog;
  std::vector<std::string> demand;  // SDL, manifests or a journal.
  std::string cluster;              // A snapshot or a journal.
  ProviderOptions daemon;           // Its URL is the other way to today's room.
  std::string since;
  bool checks = false;
  std::vector<std::string> sizes;
  std::size_t best = 0;
  bool json = false;
};

constexpr std::size_t kMaxDemandFileBytes = std::size_t{128} << 20;

// "4/16/64" or "4,16,64".
planner::Sizes parse_sizes(std::string list) {
  std::ranges::replace(list, ',', '/');
  planner::Sizes sizes;
  for (const std::string_view size : text::split(list, '/')) sizes.insert(text::parse_cpus(size));
  return sizes;
}

policy::ClusterView view_of_daemon(ProviderOptions daemon) {
  if (daemon.config == "-") daemon.config.clear();  // It has been read already.
  const text::Value answer = ask_daemon(daemon, {"/v1/inventory", "nodes"});
  const auto inventory = api::from_json<api::Inventory>(text::Field(answer));
  if (inventory.stale) {
    throw InputError("the daemon's view cannot be trusted: " + text::printable(*inventory.stale));
  }
  return api::view_of(inventory);
}

policy::ClusterView view_of_file(const std::string& path, const config::Config& rules) {
  if (journal::looks_like_journal(path)) {
    ProgressLine progress("Reading the cluster");
    return reports::last_view(journal::Journal(path), progress.callback());
  }
  cluster::Cluster cluster(rules.settings, {});
  for (const cluster::Event& event : kube::read_snapshot(path).events) cluster.apply(event, Time());
  return cluster.view(Time());
}

// Orders that a reserve kept out need room beyond that reserve, so a journal brings its rules.
config::Config rules_for(const PlanOptions& options, planner::Needs& needs) {
  if (!options.daemon.config.empty()) {
    needs.note("The reserves of " + options.daemon.config + " are left free.");
    return config::load_config_without_secrets(options.daemon.config);
  }
  std::vector<std::string> files = options.demand;
  files.push_back(options.cluster);
  const auto journal = std::ranges::find_if(files, journal::looks_like_journal);
  if (journal != files.end()) {
    needs.note("The reserves that the journal last recorded are left free.");
    return config::parse_config(journal::Journal(*journal).rules(), "/");
  }
  if (!options.cluster.empty() || !options.daemon.urls.empty()) {
    needs.note("No reserve is left free. To keep yours, add --config.");
  }
  return {};
}

void read_demand(const PlanOptions& options, const Overcommit& overcommit, planner::Needs& needs) {
  const Time since = start_of(options.since);
  for (const std::string& file : options.demand) {
    if (journal::looks_like_journal(file)) {
      ProgressLine progress("Reading the journal");
      const auto stories = stories_beside(file, needs.notes);
      reports::add_declined(journal::Journal(file), stories.get(), since, options.checks, needs,
                            progress.callback());
    } else {
      const auto read = [&](std::string_view yaml) {
        reports::read_needs(file, yaml, overcommit, needs);
      };
      text::parse_file(file, read, kMaxDemandFileBytes);
    }
  }
  if (needs.workloads.empty() && needs.declined.empty()) {
    std::string message = "the demand has no pods, so there is nothing to plan.";
    if (!needs.daemon_sets.empty()) message += " DaemonSets alone need no node.";
    for (const std::string& note : needs.notes) message += " " + note;
    throw InputError(message);
  }
  const auto note_storage = [&](const Service& service) {
    if (std::ranges::none_of(service.volumes, &Volume::persistent)) return;
    needs.note("Persistent storage is not planned.");
  };
  for (const planner::Workload& workload : needs.workloads) note_storage(workload.service);
  for (const planner::DeclinedOrder& order : needs.declined) {
    std::ranges::for_each(order.services, note_storage);
  }
  if (std::ranges::any_of(needs.daemon_sets, &planner::DaemonSet::from_a_pod)) {
    needs.note(
        "Some DaemonSets are known only by their pods, which lack their node affinity. Add "
        "`kubectl get daemonsets -A -o yaml` to the demand.");
  }
}

std::int64_t node_count(const api::Plan& plan) {
  std::int64_t count = 0;
  for (const api::Purchase& purchase : plan.nodes) count += purchase.count;
  return count;
}

// If `best_of` is above 0, the last set of sizes is the best one of that many.
void print_comparison(const api::PlanReport& report, std::size_t best_of) {
  Table table({"SIZES, IN CPU", figures("NODES"), figures("USD/HOUR"), figures("LOWER BOUND"), ""});
  std::vector<std::string> problems;
  for (const api::SizedPlan& one : *report.compared) {
    std::string name;
    for (const api::Json& size : one.sizes) name += (name.empty() ? "" : "/") + size.text;
    if (best_of > 0 && &one == &report.compared->back())
      name = fmt::format("best {}: {}", best_of, name);
    if (!one.plan) {
      table.add({name, "", "", "", {"does not fit", Colour::Red}});
      problems.push_back(name + ": " + *one.problem);
      continue;
    }
    const Decimal cost = one.plan->usd_per_hour;
    const Cell remark(cost == report.plan->usd_per_hour ? "cheapest" : "", Colour::Green);
    table.add({name, node_count(*one.plan), cost.str(), one.plan->lower_bound_usd_per_hour.str(),
               remark});
  }
  table.print();
  print_notes(problems);
  print_line();
}

void print_plan(const api::Plan& plan) {
  if (plan.nodes.empty()) {
    return print_line(plan.pods_in_free_room > 0
                          ? "Nothing to buy: all the pods fit in today's free room."
                          : "Nothing to buy: all the demand is left out.");
  }
  Table nodes({"TYPE", figures("COUNT"), figures("USD/HOUR"), figures("USD/MONTH")});
  const auto add = [&](const Cell& name, std::int64_t count, Decimal usd_per_hour) {
    nodes.add({name, count, usd_per_hour.str(), (usd_per_hour * planner::kHoursPerMonth).fixed(2)});
  };
  for (const auto& [type, count, usd_per_hour] : plan.nodes) add(type, count, usd_per_hour.value);
  add({"total", Colour::Bold}, node_count(plan), plan.usd_per_hour);
  nodes.print();

  Table table({"ON THE NEW NODES", figures("REQUESTED"), figures("ALLOCATABLE"), figures("USE")});
  for (const auto& [resource, use] : plan.use) {
    table.add({std::string(name_of(resource)), format_amount(resource, use.requested),
               format_amount(resource, use.allocatable),
               fmt::format("{:.0f}%", use.percent.value)});
  }
  print_line();
  table.print();
  print_line();
  if (plan.pods_in_free_room > 0) {
    print_line(fmt::format("Pods that go in today's free room: {}.", plan.pods_in_free_room));
  }
  print_line(fmt::format("Lower bound: {} USD an hour, so {}.", plan.lower_bound_usd_per_hour.str(),
                         plan.optimal
                             ? "no plan is cheaper"
                             : fmt::format("no plan saves more than {}%", plan.gap_percent)));
}

void print_plan_report(const api::PlanReport& report, std::size_t best_of) {
  if (report.compared) print_comparison(report, best_of);
  if (report.plan) print_plan(*report.plan);
  print_notes(report.notes);
}

// With no demand, the plan is for the daemon's declined and missed orders, on top of its cluster.
PlanOptions with_own_journal(PlanOptions options) {
  if (!options.demand.empty()) return options;
  const std::string journal = find_journal({});
  if (journal.empty()) {
    throw InputError("name a demand: SDL files, Kubernetes manifests or a journal");
  }
  options.demand = {journal};
  if (options.cluster.empty() && options.daemon.urls.empty()) options.cluster = journal;
  return options;
}

// 1 if none of the sets of sizes holds the demand.
int run_plan(const PlanOptions& given) {
  const PlanOptions options = with_own_journal(given);
  if (!options.cluster.empty() && !options.daemon.urls.empty()) {
    throw InputError("today's free room comes from --cluster or from --url, not from both");
  }
  planner::Catalog catalog = text::parse_file(options.catalog, planner::parse_catalog);
  planner::Needs needs;
  const config::Config rules = rules_for(options, needs);
  read_demand(options, rules.settings->overcommit, needs);
  policy::ClusterView today;
  if (!options.cluster.empty()) today = view_of_file(options.cluster, rules);
  if (!options.daemon.urls.empty()) today = view_of_daemon(options.daemon);

  const planner::Planner planner(std::move(catalog), needs, today, *rules.settings);
  for (const std::string& note : planner.notes()) needs.note(note);
  std::vector<planner::SizedPlan> compared;
  for (const std::string& list : options.sizes) {
    const planner::Sizes sizes =
        parse_flag("--sizes takes CPU counts, such as 4/16/64", list, parse_sizes);
    compared.push_back(planner.with_sizes(sizes));
  }
  if (options.best > 0) {
    ProgressLine progress("Comparing sizes");
    compared.push_back(planner.best_sizes(options.best, progress.callback()));
  }
  api::PlanReport report =
      compared.empty() ? api::report_of(planner.cheapest()) : api::report_of(compared);
  report.notes = needs.notes;
  report.left_out = planner.orders_left_out();
  options.json ? print_json(report) : print_plan_report(report, options.best);
  return report.plan ? 0 : 1;
}

}  // namespace

void add_plan(Commands& commands) {
  auto [command, options] = commands.add("plan", "The cheapest nodes that hold a demand", run_plan);
  command.add_option("--catalog,--catalogue", options.catalog, "The node types for sale")
      ->required();
  command.add_option(
      "demand,--journal", options.demand,
      "SDL files, Kubernetes manifests, or a journal for its declined and missed orders");
  command.add_option("--cluster", options.cluster, "Use the free room of this snapshot or journal");
  command.add_option("--url", options.daemon.urls, "Use the free room of this daemon")
      ->allow_extra_args(false);
  add_access_options(command, options.daemon);
  command.get_option("--config")->description("Leave this config's reserves free");
  command.add_flag("--checks", options.checks, "Add the public listener's declined checks");
  command
      .add_option("--sizes", options.sizes,
                  "Only types of these CPU counts, such as 4/16/64. Repeat it to compare")
      ->allow_extra_args(false);
  command.add_option("--best", options.best, "Find the best set of this many sizes")
      ->check(CLI::Range(1, 100));
  add_journal_options(command, options.since, options.json);
}

}  // namespace bidgate::cli
