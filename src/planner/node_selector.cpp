#include "bidgate/planner/node_selector.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "bidgate/text/strings.h"

namespace bidgate::planner {
namespace {

using enum Requirement::Operator;

constexpr std::string_view kCapability = "akash.network/capabilities.";

// As the scheduler judges it, for a node that has the label with this value, or lacks it.
bool holds_for(const LabelRule& rule, std::optional<std::string_view> value) {
  Requirement requirement{.how = rule.how};
  for (const std::string& one : rule.values) requirement.values.push_back(label_value(one));
  return requirement.met_by(value ? std::optional(label_value(*value)) : std::nullopt);
}

// For a label whose value is not known. It is taken to be one that the pod wants.
bool holds_if_present(const LabelRule& rule, bool present) {
  const auto lists = [&](const char* value) { return std::ranges::count(rule.values, value) > 0; };
  if (!present) return holds_for(rule, std::nullopt);
  if (rule.how == In) return !lists("false") || lists("true");
  return rule.how == NotIn ? !lists("true") : rule.how != DoesNotExist;
}

std::optional<std::string_view> standard_label(std::string_view key, const NodeType& type) {
  if (key.starts_with("beta.")) key.remove_prefix(5);
  if (key == kArchitectureLabel) return type.architecture_or_usual();
  if (key == "kubernetes.io/os") return "linux";
  if (key.ends_with("kubernetes.io/instance-type")) return type.name;
  if (key == kHostnameLabel) return "a name that no node has yet";
  if (key == "akash.network") return "true";
  return std::nullopt;
}

// `name` is like "gpu.vendor.nvidia.model.a100.ram.80Gi". Persistent storage is not on the node,
// so a new one is taken to have every class.
bool has_capability(std::string_view name, const NodeType& type) {
  if (!name.starts_with("gpu.")) return true;
  Card card;
  const std::vector<std::string_view> parts = text::split(name, '.');
  for (std::size_t at = 1; at + 1 < parts.size(); at += 2) {
    if (parts[at] == "vendor") card.vendor = parts[at + 1];
    if (parts[at] == "model") card.model = parts[at + 1];
    if (parts[at] == "ram") card.ram = parts[at + 1];
    if (parts[at] == "interface") card.interface = parts[at + 1];
  }
  return has_cards_for(type, {.gpus = 1, .cards = {card}});
}

// The GPUs that a label's key or value speaks of, such as nvidia.com/gpu.present or gpu-pool.
// Node feature discovery names a vendor by its PCI id, and Akash's guide labels the nodes for
// NVIDIA's device plugin allow-nvdp.
std::optional<Card> gpus_named_in(std::string_view words) {
  const std::string lower = text::lower(words);
  const auto has = [&](const char* word) { return lower.find(word) != std::string::npos; };
  if (has("nvidia") || has("nvdp") || (has("/pci-") && has("10de"))) return Card{"nvidia"};
  if (has("amd.com/") || has("amd-gpu") || (has("/pci-") && has("1002"))) return Card{"amd"};
  if (has("gpu") || has("accelerator")) return Card{};
  return std::nullopt;
}

}  // namespace

NewNodeLabels::NewNodeLabels(const Catalog& catalog) {
  for (const NodeType& type : catalog) {
    for (const auto& [key, value] : type.labels) in_catalog_.insert(key);
  }
}

bool NewNodeLabels::match(const NodeSelector& selector, const NodeType& type) {
  const auto all_hold = [&](const std::vector<LabelRule>& rules) {
    return std::ranges::all_of(rules, [&](const LabelRule& rule) { return holds(rule, type); });
  };
  return all_hold(selector.all) &&
         (selector.terms.empty() || std::ranges::any_of(selector.terms, all_hold));
}

bool NewNodeLabels::holds(const LabelRule& rule, const NodeType& type) {
  const std::string_view key = rule.key;
  if (const auto own = type.labels.find(key); own != type.labels.end()) {
    return holds_for(rule, own->second);
  }
  if (const auto value = standard_label(key, type)) return holds_for(rule, value);
  if (key.starts_with(kCapability)) {
    return holds_if_present(rule, has_capability(key.substr(kCapability.size()), type));
  }
  if (in_catalog_.contains(rule.key)) return holds_for(rule, std::nullopt);
  if (key == "node-role.kubernetes.io/worker") return holds_if_present(rule, true);

  const auto has = [&](const Card& card) {
    return has_cards_for(type, {.gpus = 1, .cards = {card}});
  };
  if (const auto card = gpus_named_in(key)) {
    assumed_with_gpus_.insert(rule.key);
    return holds_if_present(rule, has(*card));
  }
  bool names_gpus = false;
  for (const std::string& value : rule.values) {
    const auto card = gpus_named_in(value);
    if (!card) continue;
    names_gpus = true;
    assumed_with_gpus_.insert(rule.key + "=" + value);
    if (has(*card)) return holds_for(rule, value);
  }
  if (!names_gpus) assumed_absent_.insert(rule.key);
  return holds_for(rule, std::nullopt);
}

std::vector<std::string> NewNodeLabels::assumptions() const {
  std::vector<std::string> notes;
  const auto add = [&](const char* who, const std::set<std::string>& labels) {
    constexpr std::size_t kMaxBytes = 300;
    if (labels.empty()) return;
    notes.push_back(
        fmt::format("To place DaemonSets, {} taken to have these labels: {}. The catalogue's "
                    "`labels` can say otherwise.",
                    who, text::printable(fmt::to_string(fmt::join(labels, ", ")), kMaxBytes)));
  };
  add("only GPU types are", assumed_with_gpus_);
  add("no type is", assumed_absent_);
  return notes;
}

}  // namespace bidgate::planner
