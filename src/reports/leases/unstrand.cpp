#include "bidgate/advice/unstrand.h"

#include <fmt/core.h>

#include "bidgate/policy/placement.h"
#include "bidgate/reports/leases.h"
#include "bidgate/text/strings.h"
#include "price_list.h"

namespace bidgate::reports {
namespace {

// More steps than these give would be out of date before they were followed.
constexpr std::size_t kMostNodesPlanned = 100;

// Cordoning would do too, but the provider then strips the node's labels.
constexpr std::string_view kTaint = "bidgate/unstrand";
// Where Akash's chart runs the provider, with its key and its chain in the environment.
constexpr std::string_view kInTheProvider =
    "kubectl -n akash-services exec statefulset/akash-provider -c provider --";

std::string shell_words(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + text::shell_word(word);
  return line;
}

void warn(api::UnstrandStep& step, const std::string& warning) {
  step.warning = step.warning ? *step.warning + ' ' + warning : warning;
}

void describe_move(const advice::Remedy& remedy, const RunningLease& running,
                   api::UnstrandStep& step) {
  const std::string closed =
      shell_words(remedy.from) + (remedy.avoided.empty() ? "" : " ") + shell_words(remedy.avoided);
  const std::string kubectl = "kubectl -n " + text::shell_word(running.lease.namespace_name);
  const bool persistent = std::ranges::any_of(running.pods, [&](const Pod& pod) {
    return policy::has_persistent_class(pod.needs) && std::ranges::count(remedy.pods, pod.name) > 0;
  });
  step.commands = {
      fmt::format("kubectl taint node {} {}=:NoSchedule --overwrite", closed, kTaint),
      fmt::format("{} delete pod {} --timeout=5m", kubectl, shell_words(remedy.pods)),
      // A StatefulSet makes the new pod only once the old one has gone.
      fmt::format("sleep 3; {} wait pod --all --for=condition=PodScheduled --timeout=2m", kubectl),
      fmt::format("kubectl taint node {} {}-", closed, kTaint)};
  if (persistent) warn(step, "If its volume is local to the node, it comes back there.");
  if (remedy.unguarded) warn(step, "It may land beside other idle GPUs.");
}

void describe_closure(const Lease& lease, const policy::Settings& settings,
                      api::UnstrandStep& step) {
  if (settings.owners.contracts.contains(lease.owner)) warn(step, "Its owner has a contract.");
  if (lease.number.known()) {
    step.commands = {fmt::format(
        "{} provider-services tx market bid close --owner {} --dseq {} --gseq {} --oseq {}",
        kInTheProvider, text::shell_word(lease.owner), lease.number.dseq, lease.number.gseq,
        lease.number.oseq)};
  } else {
    warn(step, "Its namespace has no lease number, so find the lease on the chain to close it.");
  }
  step.commands.push_back(fmt::format("kubectl wait namespace {} --for=delete --timeout=5m",
                                      text::shell_word(lease.namespace_name)));
}

std::vector<std::string> notes_on(const advice::UnstrandPlan& plan, bool steered) {
  std::vector<std::string> notes;
  const auto closures = std::ranges::count(plan.steps, true, &advice::Remedy::close);
  if (closures < std::ssize(plan.steps)) {
    notes.emplace_back(
        "A move restarts the pod, which loses all but its persistent volumes. Run a step's last "
        "command even if its wait fails: the pod then returns.");
    if (!steered) {
      notes.emplace_back(
          "The webhook is not steering, so the scheduler may choose another node than the one "
          "shown. Ask again after each step.");
    }
  }
  if (closures > 0) {
    notes.emplace_back(
        "A closure deletes the tenant's workload and its data. If the lease has a reclamation "
        "window, the chain refuses it until that has passed: first run the command with "
        "start-reclaim in place of close.");
  }
  if (plan.cut_short) notes.emplace_back("Not every plan was tried, so there may be a better one.");
  return notes;
}

// Freed GPUs earn nothing while others like them are waiting for an order.
void note_idle_gpus(const api::Unstrand& report, const policy::ClusterView& view,
                    const policy::Settings& settings, std::vector<std::string>& notes) {
  std::map<std::string, std::int64_t, std::less<>> leasable;
  for (const api::StrandedNode& node : report.nodes) {
    if (node.freed_gpus > 0) leasable[node.gpu_model];
  }
  const policy::Rooms rooms(view, settings.reserve);
  for (const policy::NodeView& node : view.nodes) {
    const auto model = leasable.find(policy::model_of(view.hardware[node.hardware]));
    if (model == leasable.end() || !node.eligible()) continue;
    model->second += advice::leasable_gpus(node, view, rooms);
  }
  for (const auto& [model, gpus] : leasable) {
    if (gpus == 0) continue;
    notes.push_back(
        fmt::format("Leasable and idle already: {}. The gain comes only once orders "
                    "want more than that.",
                    counted(gpus, model + " GPU")));
  }
}

}  // namespace

api::Unstrand report_unstrand(const LeaseSources& sources, const policy::ClusterView& view,
                              const policy::Settings& settings, bool steered) {
  api::Unstrand report;
  std::vector<advice::StrandedOn> nodes = advice::stranded_nodes(view, settings);
  for (const advice::StrandedOn& node : nodes) report.stranded_gpus += node.gpus;
  if (!view.doubt.empty()) {
    report.stale = view.doubt;
    report.notes.emplace_back("No steps are given, since they could harm tenants for nothing.");
    return report;
  }
  if (!settings.reserve.per_idle_gpu.on()) {
    report.notes.emplace_back("reserve.per_idle_gpu is off, so no GPU counts as stranded.");
  }
  if (nodes.empty()) return report;
  const std::size_t all_nodes = nodes.size();
  nodes.resize(std::min(all_nodes, kMostNodesPlanned));

  std::set<std::string, std::less<>> names;
  for (const advice::StrandedOn& node : nodes) names.insert(view.nodes[node.node].name);
  const NodeTest planned = [&](const std::string& name) { return names.contains(name); };
  const LeasePriceList prices(sources.prices, settings);
  std::vector<advice::PricedLease> leases;
  std::int64_t waiting = 0;
  const auto could_come = [&](const Pod& pod) {
    return pod.node.empty() && std::ranges::any_of(nodes, [&](const advice::StrandedOn& stranded) {
             const policy::NodeView& node = view.nodes[stranded.node];
             return pod.request.fits_in(node.allocatable) &&
                    policy::suits(view.hardware[node.hardware],
                                  service_like(pod.request, pod.needs));
           });
  };
  const NodeTest wanted = [&](const std::string& name) { return name.empty() || planned(name); };
  sources.running(wanted)([&](const RunningLease& running) {
    if (std::ranges::any_of(running.pods, could_come)) ++waiting;
    if (std::ranges::none_of(running.pods, planned, &Pod::node)) return;
    leases.push_back({running, prices.income_of(running).usd_per_month.amount});
  });

  const advice::UnstrandPlan plan = advice::plan_unstrand(nodes, leases, view, settings, steered);
  report.gained_usd_per_month = {plan.gained};
  report.lost_usd_per_month = {plan.lost};
  std::set<std::string> cleared;
  for (const advice::Remedy& remedy : plan.steps) {
    const RunningLease& running = leases[remedy.lease].running;
    const Lease& lease = running.lease;
    api::UnstrandStep& step = report.steps.emplace_back(
        api::UnstrandStep{remedy.close ? "close" : "move",
                          lease_name({lease.owner, lease.number}, lease.namespace_name),
                          prices.income_of(running), remedy.pods, remedy.from, remedy.to});
    if (remedy.close) {
      describe_closure(lease, settings, step);
      cleared.insert(remedy.from.begin(), remedy.from.end());
      continue;
    }
    describe_move(remedy, running, step);
    if (std::ranges::any_of(remedy.to, [&](const auto& name) { return cleared.contains(name); })) {
      warn(step,
           "It may need the room of a closure above, so run it only once that lease has gone.");
    }
  }
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    const policy::NodeView& node = view.nodes[nodes[index].node];
    const advice::Relief& relief = plan.nodes[index];
    report.freed_gpus += relief.freed_gpus;
    report.nodes.push_back({node.name,
                            std::string(policy::model_of(view.hardware[node.hardware])),
                            nodes[index].gpus,
                            relief.freed_gpus,
                            api::size_of(nodes[index].per_gpu),
                            {relief.gained}});
    if (!relief.why_not.empty()) report.nodes.back().why_not = relief.why_not;
  }

  report.notes = notes_on(plan, steered);
  if (waiting > 0 && !plan.steps.empty()) {
    report.notes.push_back(
        fmt::format("The freed room may go to {} with no node. See `bidgate leases` first.",
                    counted(waiting, "lease")));
  }
  note_idle_gpus(report, view, settings, report.notes);
  if (!prices.trouble().empty()) report.notes.push_back(prices.trouble());
  if (all_nodes > nodes.size()) {
    report.notes.push_back(fmt::format("This covers the {} nodes with most at stake, of {}.",
                                       nodes.size(), all_nodes));
  }
  return report;
}

}  // namespace bidgate::reports
