#include "bidgate/planner/node_selector.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "bidgate/text/strings.h"

namespace bidgate::planner {
namespace {

using enum LabelRule::Operator;

constexpr std::string_view kCapability = "akash.network/capabilities.";

template <typename Holds>
bool selects(const NodeSelector& selector, Holds holds) {
  const auto all_hold = [&](const auto& rules) { return std::ranges::all_of(rules, holds); };
  return all_hold(selector.all) &&
         (selector.terms.empty() || std::ranges::any_of(selector.terms, all_hold));
}

std::optional<std::int64_t> whole_number(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

// As the scheduler judges it, for a node that has the label with this value, or lacks it.
bool holds_for(const LabelRule& rule, std::optional<std::string_view> value) {
  if (rule.how == Exists || rule.how == DoesNotExist) {
    return value.has_value() == (rule.how == Exists);
  }
  if (rule.how == In || rule.how == NotIn) {
    return (value && std::ranges::count(rule.values, *value) > 0) == (rule.how == In);
  }
  const auto has = whole_number(value.value_or(""));
  const auto bound = whole_number(rule.values.size() == 1 ? rule.values.front() : "");
  return has && bound && (rule.how == Gt ? *has > *bound : *has < *bound);
}

// For a label whose value is not known. It is taken to be one that the pod wants.
bool holds_if_present(const LabelRule& rule, bool present) {
  const auto lists = [&](const char* value) { return std::ranges::count(rule.values, value) > 0; };
  if (!present) return holds_for(rule, std::nullopt);
  if (rule.how == In) return !lists("false") || lists("true");
  return rule.how == NotIn ? !lists("true") : rule.how != DoesNotExist;
}

bool is_architecture_label(std::string_view key) {
  return key == "kubernetes.io/arch" || key == "beta.kubernetes.io/arch";
}

std::optional<std::string_view> standard_label(std::string_view key, const NodeType& type) {
  if (is_architecture_label(key)) return type.architecture_or_usual();
  if (key == "kubernetes.io/os" || key == "beta.kubernetes.io/os") return "linux";
  if (key.ends_with(".kubernetes.io/instance-type")) return type.name;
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
// Node feature discovery names a vendor by its PCI id.
std::optional<Card> gpus_named_in(std::string_view words) {
  const std::string lower = text::lower(words);
  const auto has = [&](const char* word) { return lower.find(word) != std::string::npos; };
  if (has("nvidia") || (has("/pci-") && has("10de"))) return Card{"nvidia"};
  if (has("amd.com/") || has("amd-gpu") || (has("/pci-") && has("1002"))) return Card{"amd"};
  if (has("gpu") || has("accelerator")) return Card{};
  return std::nullopt;
}

}  // namespace

std::string only_architecture(const NodeSelector& selector) {
  std::vector<std::string_view> allowed;
  for (const std::string_view name : kArchitectures) {
    const auto holds = [&](const LabelRule& rule) {
      return !is_architecture_label(rule.key) || holds_for(rule, name);
    };
    if (selects(selector, holds)) allowed.push_back(name);
  }
  return allowed.size() == 1 ? std::string(allowed.front()) : "";
}

NewNodeLabels::NewNodeLabels(const Catalog& catalog) {
  for (const NodeType& type : catalog) {
    for (const auto& [key, value] : type.labels) in_catalog_.insert(key);
  }
}

bool NewNodeLabels::match(const NodeSelector& selector, const NodeType& type) {
  return selects(selector, [&](const LabelRule& rule) { return holds(rule, type); });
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
