#include "daemon_sets.h"

#include <fmt/core.h>

#include "pod_template.h"

namespace bidgate::reports {
namespace {

using planner::LabelRule;
using text::Field;

LabelRule read_rule(std::string_view key, const Field& rule) {
  const std::size_t how = rule["operator"].one_of(Requirement::kOperatorNames);
  LabelRule read{std::string(key), static_cast<Requirement::Operator>(how)};
  for (const Field& value : rule["values"].items()) read.values.push_back(value.string_or(""));
  return read;
}

LabelRule on_one_of(std::vector<std::string> names) {
  return {std::string(kHostnameLabel), Requirement::Operator::In, std::move(names)};
}

// A DaemonSet ties each of its pods to a node by name, which says nothing of where others go.
planner::NodeSelector read_node_selector(const Field& spec, bool of_a_pod) {
  planner::NodeSelector selector;
  for (const Field& label : spec["nodeSelector"].members()) {
    selector.all.push_back(
        {std::string(label.key()), Requirement::Operator::In, {label.string_or("")}});
  }
  if (const std::string name = spec["nodeName"].string_or(""); !name.empty() && !of_a_pod) {
    selector.all.push_back(on_one_of({name}));
  }

  const Field required =
      spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"];
  for (const Field& term : required["nodeSelectorTerms"].items()) {
    std::vector<LabelRule>& rules = selector.terms.emplace_back();
    for (const Field& rule : term["matchExpressions"].items()) {
      rules.push_back(read_rule(rule["key"].string(), rule));
    }
    if (of_a_pod) continue;
    // The only field that can be matched is the node's name.
    for (const Field& rule : term["matchFields"].items()) {
      rules.push_back(read_rule(kHostnameLabel, rule));
    }
    if (rules.empty()) rules.push_back(on_one_of({}));  // An empty term matches no node.
  }
  return selector;
}

}  // namespace

void add_daemon_set(std::string id, const Field& pod, bool from_a_pod, planner::Needs& needs) {
  constexpr std::size_t kMaxDaemonSets = 1000;
  std::vector<planner::DaemonSet>& all = needs.daemon_sets;
  if (from_a_pod && std::ranges::count(all, id, &planner::DaemonSet::id) > 0) return;
  std::erase_if(all, [&](const planner::DaemonSet& one) { return one.from_a_pod && one.id == id; });
  if (all.size() == kMaxDaemonSets) {
    pod.fail(fmt::format("a plan is limited to {} DaemonSets", kMaxDaemonSets));
  }

  const Field spec = pod["spec"];
  refuse_slips(spec, {"nodeSelector", "affinity"}, {"nodeAffinity"});
  // Tolerations change nothing, since a node that takes leases has no taint.
  all.push_back({std::move(id), read_pod_template(pod, needs), read_node_selector(spec, from_a_pod),
                 from_a_pod});
}

}  // namespace bidgate::reports
