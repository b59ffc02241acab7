#include "fields.h"

#include <algorithm>
#include <array>

#include "bidgate/model/quantity.h"

namespace bidgate::kube {
namespace {

struct ResourceName {
  std::string_view name;
  Resource resource;
};

constexpr std::array<ResourceName, 7> kResourceNames{{
    {"cpu", Resource::Cpu},
    {"memory", Resource::Memory},
    {"ephemeral-storage", Resource::EphemeralStorage},
    {"pods", Resource::Pods},
    {"nvidia.com/gpu", Resource::Gpu},
    {kPassthroughGpu, Resource::Gpu},
    {kAmdGpu, Resource::Gpu},
}};

// Most lists name few of the resources, and asking a Field for one costs an allocation.
bool names(const text::Field& list, std::string_view name) {
  if (list && !list.value().is_map()) list.fail("must be a map");
  const text::Value* amount = list.value().find(name);
  return amount != nullptr && !amount->is_null();
}

}  // namespace

akash::Labels labels_in(const text::Field& map) {
  if (map && !map.value().is_map()) map.fail("must be a map");
  akash::Labels labels;
  labels.reserve(map.value().members.size());
  for (const text::Member& label : map.value().members) {
    labels.push_back({label.key, label.value.text});
  }
  return labels;
}

std::int64_t bytes_in(const text::Field& quantity) {
  return std::min(quantity.parse(parse_quantity), kMaxAmount);
}

Resources resources_in(const text::Field& list, const text::Field* defaults) {
  Resources resources;
  for (const auto& [name, resource] : kResourceNames) {
    const text::Field* from = names(list, name) ? &list : defaults;
    if (from == nullptr || !names(*from, name)) continue;
    const auto parser = resource == Resource::Cpu ? parse_quantity_millis : parse_quantity;
    resources[resource] += std::min((*from)[name].parse(parser), kMaxAmount - resources[resource]);
  }
  return resources;
}

std::int64_t amount_in(const text::Field& list, std::string_view name) {
  return names(list, name) ? bytes_in(list[name]) : 0;
}

bool is_extended(std::string_view name) {
  return (name.find('/') != std::string_view::npos || name.starts_with("hugepages-")) &&
         std::ranges::count(kResourceNames, name, &ResourceName::name) == 0;
}

Extended extended_in(const text::Field& list) {
  Extended extended;
  for (const text::Member& member : list.value().members) {
    const std::int64_t amount = is_extended(member.key) ? amount_in(list, member.key) : 0;
    if (amount > 0) extended.emplace(member.key, amount);
  }
  return extended;
}

std::string only_value_in(const text::Field& expressions, std::string_view key) {
  for (const text::Field& expression : expressions.items()) {
    if (expression["key"].string_or("") != key || expression["operator"].string_or("") != "In") {
      continue;
    }
    const std::vector<text::Field> values = expression["values"].items();
    if (values.size() == 1) return values.front().string_or("");
  }
  return "";
}

text::Field condition_in(const text::Field& status, std::string_view type) {
  for (text::Field& condition : status["conditions"].items()) {
    const text::Value* its_type = condition.value().find("type");
    if (its_type != nullptr && its_type->text == type) return std::move(condition);
  }
  static const text::Value absent;
  return text::Field(absent);
}

}  // namespace bidgate::kube
