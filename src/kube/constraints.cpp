#include "constraints.h"

#include <algorithm>
#include <utility>

#include "bidgate/model/checksum.h"

namespace bidgate::kube {
namespace {

using text::Field;

constexpr std::string_view kRequired = "requiredDuringSchedulingIgnoredDuringExecution";

Requirement requirement_in(const Field& expression, std::string_view key) {
  Requirement requirement{checksum(key),
                          static_cast<Requirement::Operator>(
                              expression["operator"].one_of(Requirement::kOperatorNames))};
  for (const Field& value : expression["values"].items()) {
    requirement.values.push_back(label_value(value.string_or("")));
  }
  return requirement;
}

std::vector<Field> node_terms_in(const Field& spec) {
  return spec["affinity"]["nodeAffinity"][kRequired]["nodeSelectorTerms"].items();
}

std::vector<std::vector<Requirement>> node_terms_of(const Field& spec) {
  std::vector<Requirement> selector;
  for (const auto& [key, value] : labels_in(spec["nodeSelector"])) {
    selector.push_back({checksum(key), Requirement::Operator::In, {label_value(value)}});
  }
  const std::vector<Field> written = node_terms_in(spec);
  if (written.empty()) return {selector};

  std::vector<std::vector<Requirement>> terms;
  for (const Field& term : written) {
    std::vector<Requirement> all = selector;
    for (const Field& expression : term["matchExpressions"].items()) {
      all.push_back(requirement_in(expression, expression["key"].string()));
    }
    for (const Field& expression : term["matchFields"].items()) {
      all.push_back(requirement_in(expression, kNameField));
    }
    // An empty term matches no node.
    if (all.size() > selector.size()) terms.push_back(std::move(all));
  }
  return terms;
}

std::string node_named_by(const Field& spec) {
  if (const Field hostname = spec["nodeSelector"][kHostnameLabel]) return hostname.string();
  std::string node;
  for (const Field& term : node_terms_in(spec)) {
    std::string named = only_value_in(term["matchFields"], "metadata.name");
    if (named.empty()) named = only_value_in(term["matchExpressions"], kHostnameLabel);
    if (named.empty() || (!node.empty() && named != node)) return "";
    node = std::move(named);
  }
  return node;
}

// Other pods' labels are not kept, apart from these two. So this may select more than the term.
AntiAffinity anti_affinity_in(const Field& term) {
  const Field selector = term["labelSelector"];
  const auto wanted = [&](std::string_view key) {
    const std::string value =
        selector["matchLabels"][key].string_or(only_value_in(selector["matchExpressions"], key));
    return value.empty() ? 0 : checksum(value);
  };
  return {checksum(term["topologyKey"].string()), wanted(akash::kServiceLabel),
          wanted(akash::kInterconnectGroupLabel)};
}

bool turns_on_unseen_pods(const Field& spec, std::string_view lease) {
  const auto looks_elsewhere = [&](const Field& term) {
    return term["namespaceSelector"] ||
           std::ranges::any_of(term["namespaces"].items(),
                               [&](const Field& name) { return name.string() != lease; });
  };
  const auto binding = [](const Field& spread) {
    return spread["whenUnsatisfiable"].string_or("") == "DoNotSchedule";
  };
  return !spec["affinity"]["podAffinity"][kRequired].items().empty() ||
         std::ranges::any_of(spec["affinity"]["podAntiAffinity"][kRequired].items(),
                             looks_elsewhere) ||
         std::ranges::any_of(spec["topologySpreadConstraints"].items(), binding);
}

}  // namespace

NodeLabels node_labels_of(std::string_view name, const akash::Labels& labels) {
  NodeLabels kept;
  kept.reserve(labels.size());
  for (const auto& [key, value] : labels) {
    if (key != kHostnameLabel || value != name) kept.push_back({checksum(key), label_value(value)});
  }
  std::ranges::sort(kept);
  return kept;
}

std::optional<Constraints> tie_of(const Field& pod) {
  std::string node = pod["status"]["nominatedNodeName"].string_or("");
  if (!node.empty()) return Constraints{.tied_to = std::move(node), .nominated = true};
  node = node_named_by(pod["spec"]);
  if (node.empty()) return std::nullopt;
  return Constraints{.node_terms = node_terms_of(pod["spec"]), .tied_to = std::move(node)};
}

Constraints constraints_of(const Field& pod, std::string_view lease) {
  const Field spec = pod["spec"];
  if (turns_on_unseen_pods(spec, lease)) return {};
  Constraints constraints{node_terms_of(spec)};
  for (const Field& term : spec["affinity"]["podAntiAffinity"][kRequired].items()) {
    if (term["labelSelector"]) constraints.anti_affinity.push_back(anti_affinity_in(term));
  }
  return constraints;
}

}  // namespace bidgate::kube
