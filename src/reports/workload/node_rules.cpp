#include "node_rules.h"

namespace bidgate::reports {
namespace {

using planner::LabelRule;
using text::Field;

LabelRule read_rule(std::string_view key, const Field& rule) {
  const std::size_t how =
      rule["operator"].one_of({"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"});
  LabelRule read{std::string(key), static_cast<LabelRule::Operator>(how)};
  for (const Field& value : rule["values"].items()) read.values.push_back(value.string_or(""));
  return read;
}

LabelRule on_one_of(std::vector<std::string> names) {
  return {std::string(planner::kHostnameLabel), LabelRule::Operator::In, std::move(names)};
}

}  // namespace

planner::NodeSelector read_node_selector(const Field& spec, NodeNames names) {
  planner::NodeSelector selector;
  for (const Field& label : spec["nodeSelector"].members()) {
    selector.all.push_back(
        {std::string(label.key()), LabelRule::Operator::In, {label.string_or("")}});
  }
  if (const std::string name = spec["nodeName"].string_or("");
      !name.empty() && names == NodeNames::Count) {
    selector.all.push_back(on_one_of({name}));
  }

  const Field required =
      spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"];
  for (const Field& term : required["nodeSelectorTerms"].items()) {
    std::vector<LabelRule>& rules = selector.terms.emplace_back();
    for (const Field& rule : term["matchExpressions"].items()) {
      rules.push_back(read_rule(rule["key"].string(), rule));
    }
    if (names == NodeNames::Ignored) continue;
    // The only field that can be matched is the node's name.
    for (const Field& rule : term["matchFields"].items()) {
      rules.push_back(read_rule(planner::kHostnameLabel, rule));
    }
    if (rules.empty()) rules.push_back(on_one_of({}));  // An empty term matches no node.
  }
  return selector;
}

}  // namespace bidgate::reports
