#include "bidgate/planner/plan.h"
#include "bidgate/reports/workload.h"

#include <algorithm>

#include "bidgate/cli/history.h"
#include "bidgate/kube/snapshot.h"
#include "bidgate/reports/replay.h"
#include "bidgate/text/amounts.h"
#include "bidgate/text/field.h"
#include "bidgate/text/file.h"
#include "bidgate/text/strings.h"
#include "report/plan_report.h"
#include "report/support.h"

namespace bidgate::cli {
namespace {

using text::Field;

constexpr std::size_t kMaxDemandFileBytes = std::size_t{128} << 20;

// "4/16/64" or "4,16,64".
planner::Sizes parse_sizes(std::string list) {
  std::ranges::replace(list, ',', '/');
  planner::Sizes sizes;
  try {
    for (const std::string_view size : text::split(list, '/')) sizes.insert(text::parse_cpus(size));
  } catch (const InputError& error) {
    throw InputError(std::string("--sizes takes CPU counts, such as 4/16/64: ") + error.what());
  }
  return sizes;
}

Resources amounts_in(const Field& field) {
  const auto amount = [&](std::string_view key) { return field[key].integer(0, kMaxAmount); };
  return {amount("cpu_millis"), amount("memory_bytes"), amount("ephemeral_storage_bytes"),
          amount("gpus"), amount("pods")};
}

policy::ClusterView view_of_daemon(ProviderOptions daemon) {
  daemon.config.clear();
  const text::Value answer = ask_daemon(daemon, "/v1/inventory", "nodes");
  const Field inventory(answer);
  if (const Field stale = inventory["stale"]) {
    throw InputError("the daemon's view cannot be trusted: " + text::printable(stale.string()));
  }
  policy::ClusterView view;
  for (const Field& reserve : inventory["reserves"].items()) {
    const Resources each = amounts_in(reserve["per_gpu"]);
    view.forecasts.push_back(
        {.model = reserve["model"].string(), .ample = each, .worth_keeping = each});
  }
  for (const Field& field : inventory["nodes"].items()) {
    if (!field["eligible"].boolean()) continue;
    Node node{field["name"].string(), Exclusion::None, amounts_in(field["allocatable"])};
    for (const Field& cards : field["cards"].items()) {
      node.hardware.cards.push_back({{cards["vendor"].string(), cards["model"].string(),
                                      cards["ram"].string(), cards["interface"].string()},
                                     cards["count"].integer(0, kMaxReplicas)});
    }
    for (const Field& name : field["storage_classes"].items())
      node.hardware.storage_classes.push_back(name.string());
    view.nodes.push_back(
        {.used = amounts_in(field["used"]), .pending = amounts_in(field["pending"])});
    policy::describe_node(view, static_cast<policy::NodeId>(view.nodes.size() - 1), node);
  }
  return view;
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
      reports::add_declined(journal::Journal(file), since, options.checks, needs,
                            progress.callback());
    } else {
      const auto read = [&](std::string_view yaml) {
        reports::read_needs(file, yaml, overcommit, needs);
      };
      text::parse_file(file, read, kMaxDemandFileBytes);
    }
  }
  if (needs.workloads.empty()) {
    std::string message = "the demand has no pods, so there is nothing to plan.";
    if (needs.on_every_node.pods > 0) message += " DaemonSets alone need no node.";
    for (const std::string& note : needs.notes) message += " " + note;
    throw InputError(message);
  }
  for (const planner::Workload& workload : needs.workloads) {
    if (std::ranges::none_of(workload.service.volumes, &Volume::persistent)) continue;
    needs.note("Persistent storage is not planned.");
  }
}

}  // namespace

int run_plan(const PlanOptions& options) {
  if (options.demand.empty()) {
    throw InputError("name a demand: SDL files, Kubernetes manifests or a journal");
  }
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
  PlanReport report{.notes = needs.notes};
  for (const std::string& sizes : options.sizes)
    report.compared.push_back(planner.with_sizes(parse_sizes(sizes)));
  if (options.best > 0) {
    ProgressLine progress("Comparing sizes");
    report.compared.push_back(planner.best_sizes(options.best, progress.callback()));
    report.best_of = options.best;
  }
  if (report.compared.empty()) report.chosen.plan = planner.cheapest();
  for (const planner::SizedPlan& one : report.compared) {
    if (one.plan &&
        (!report.chosen.plan || one.plan->usd_per_hour < report.chosen.plan->usd_per_hour)) {
      report.chosen = one;
    }
  }
  options.json ? print_json(report) : print_tables(report);
  return report.chosen.plan ? 0 : 1;
}

}  // namespace bidgate::cli
