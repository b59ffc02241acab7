#include "bidgate/planner/catalog.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "bidgate/text/amounts.h"
#include "bidgate/text/field.h"
#include "bidgate/text/strings.h"

namespace bidgate::planner {
namespace {

using text::Field;

constexpr std::size_t kMaxTypes = 5000;
constexpr std::int64_t kKubeletMaxPods = 110;
constexpr std::int64_t kMostPerNode = 100'000;
constexpr Decimal kMaxUsdPerHour{1'000'000'000};

// Each amount that the field gives replaces the one in `overhead`.
Resources read_overhead(const Field& field, Resources overhead) {
  field.only({"cpu", "memory", "ephemeral_storage", "pods"});
  for (const Resource resource : kAllResources) {
    if (const Field amount = field[name_of(resource)]) {
      overhead[resource] =
          amount.parse([&](std::string_view text) { return text::parse_amount(resource, text); });
    }
  }
  return overhead;
}

Decimal read_price(const Field& field) {
  const Decimal price = field.parse([](std::string_view text) {
    return Decimal::parse(text::trim(text.substr(text.starts_with('$') ? 1 : 0)));
  });
  if (price.is_zero()) field.fail("must be above 0. For nodes that you own, use --cluster");
  if (price > kMaxUsdPerHour) field.fail("must be at most " + kMaxUsdPerHour.str());
  return price;
}

Hardware read_cards(const Field& type, std::int64_t gpus) {
  const auto word = [&](std::string_view key) {
    const std::string written = type[key].string_or("");
    if (!written.empty() && gpus == 0) type[key].fail("is given, but the type has no `gpus`");
    return text::lower(text::trim(written));
  };
  Card card{word("gpu_vendor"), word("gpu_model"), word("gpu_ram"), word("gpu_interface")};
  if (gpus == 0) return {};
  if (card.vendor.empty()) card.vendor = card.model.starts_with("mi") ? "amd" : "nvidia";
  if (!card.ram.empty()) {
    // Cards sold as 80GB are labelled 80Gi.
    const std::int64_t bytes = type["gpu_ram"].parse(text::parse_bytes);
    card.ram = fmt::format("{}Gi", bytes / (bytes % kGibibyte == 0 ? kGibibyte : 1'000'000'000));
  }
  return {{{card, gpus}}, {}};
}

// Those that the type has already stay as they are.
void add_labels(const Field& labels, NodeType& type) {
  for (const Field& label : labels.members()) type.labels.emplace(label.key(), label.string_or(""));
}

NodeType read_type(const Field& field, const Resources& usual_overhead, std::int64_t usual_pods) {
  field.only({"name", "cpu", "memory", "ephemeral_storage", "gpus", "gpu_model", "gpu_vendor",
              "gpu_ram", "gpu_interface", "usd_per_hour", "max_pods", "system_overhead", "arch",
              "interconnect", "labels"});
  NodeType type;
  type.name = text::trim(field["name"].string());
  if (type.name.empty()) field["name"].fail("is empty");

  const Field disk = field["ephemeral_storage"];
  const Resources whole{
      field["cpu"].parse(text::parse_cpus), field["memory"].parse(text::parse_bytes),
      disk ? disk.parse(text::parse_bytes) : kMaxAmount,
      field["gpus"] ? field["gpus"].integer(0, kMostPerNode) : 0,
      field["max_pods"] ? field["max_pods"].integer(1, kMostPerNode) : usual_pods};
  Resources overhead = read_overhead(field["system_overhead"], usual_overhead);
  if (!disk) overhead.ephemeral_storage_bytes = 0;
  for (const Resource resource : kAllResources) {
    if (whole[resource] > overhead[resource]) continue;
    if (overhead[resource] > 0) {
      field.fail(fmt::format("a system_overhead of {} leaves nothing of its {}",
                             describe(resource, overhead[resource]),
                             describe(resource, whole[resource])));
    }
    if (resource == Resource::Cpu || resource == Resource::Memory) {
      field[name_of(resource)].fail("must be above 0");
    }
  }
  type.size_cpu_millis = whole.cpu_millis;
  type.allocatable = whole - overhead;
  type.hardware = read_cards(field, whole.gpus);
  type.usd_per_hour = read_price(field["usd_per_hour"]);
  const Field arch = field["arch"] ? field["arch"] : field["labels"][kArchitectureLabel];
  if (arch) {
    type.architecture = kArchitectures.at(arch.one_of(kArchitectures));
  }
  if (const Field interconnect = field["interconnect"]) type.interconnect = interconnect.boolean();
  add_labels(field["labels"], type);
  return type;
}

}  // namespace

bool has_cards_for(const NodeType& type, const Service& service) {
  if (service.gpus == 0) return true;
  if (service.cards.empty()) return type.allocatable.gpus > 0;
  return std::ranges::any_of(type.hardware.cards, [&](const InstalledCards& cards) {
    return std::ranges::any_of(service.cards, [&](Card wanted) {
      if (cards.card.ram.empty()) wanted.ram.clear();
      if (cards.card.interface.empty()) wanted.interface.clear();
      return satisfies(cards.card, wanted);
    });
  });
}

bool has_cpus_for(const NodeType& type, const Service& service) {
  return service.architecture.empty() || service.architecture == type.architecture_or_usual();
}

bool has_interconnect_for(const NodeType& type, const Service& service) {
  return service.interconnect_group.empty() || type.interconnect.value_or(true);
}

bool can_run(const NodeType& type, const Service& service) {
  return has_cards_for(type, service) && has_cpus_for(type, service) &&
         has_interconnect_for(type, service);
}

Catalog parse_catalog(std::string_view yaml) {
  const text::Value document = text::parse_yaml(yaml);
  const Field root(document);
  if (!document.is_map()) throw InputError("is no catalogue: it needs a `node_types` list");
  root.only({"node_types", "system_overhead", "max_pods", "labels"});
  const Resources overhead = read_overhead(root["system_overhead"], {});
  const std::int64_t pods =
      root["max_pods"] ? root["max_pods"].integer(1, kMostPerNode) : kKubeletMaxPods;

  const std::vector<Field> types = root["node_types"].items();
  if (types.empty() || types.size() > kMaxTypes) {
    root["node_types"].fail(
        fmt::format("must list from 1 to {} types, not {}", kMaxTypes, types.size()));
  }
  Catalog catalog;
  std::set<std::string> names;
  for (const Field& field : types) {
    catalog.push_back(read_type(field, overhead, pods));
    add_labels(root["labels"], catalog.back());
    if (!names.insert(catalog.back().name).second) {
      field["name"].fail(text::in_quotes(catalog.back().name) + " is listed twice");
    }
  }
  if (std::ranges::count(catalog, std::optional(true), &NodeType::interconnect) > 0) {
    for (NodeType& type : catalog) type.interconnect = type.interconnect.value_or(false);
  }
  return catalog;
}

}  // namespace bidgate::planner
