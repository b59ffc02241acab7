#include <fmt/core.h>

#include "bidgate/text/amounts.h"
#include "bidgate/text/strings.h"
#include "gpu_key.h"
#include "read_settings.h"

namespace bidgate::config {
namespace {

using policy::Portion;

// Far above any machine, and low enough that a reserve times a count stays within 64 bits.
constexpr Resources kMaxReserve{.cpu_millis = 100'000 * kMillisPerCpu,
                                .memory_bytes = kGibibyte << 14,
                                .ephemeral_storage_bytes = kGibibyte << 16};

// Overrides those of CPU, memory and ephemeral storage that the map names.
Resources read_reserved(const Field& map, Resources amounts) {
  for (const Resource resource : policy::kReserved) {
    const Field field = map[name_of(resource)];
    read_into(amounts[resource], field,
              [&](std::string_view text) { return text::parse_amount(resource, text); });
    if (amounts[resource] > kMaxReserve[resource]) {
      field.fail("is too large: the most is " + describe(resource, kMaxReserve[resource]));
    }
  }
  return amounts;
}

Portion read_portion(const Field& field, Resource resource) {
  if (!has_value(field)) return {};
  return field.parse([&](std::string_view text) {
    if (text::trim(text).ends_with('%')) return Portion{text::parse_percent(text), true};
    return Portion{text::parse_amount(resource, text), false};
  });
}

policy::AppliesTo read_applies_to(const Field& map) {
  const Field kind = map["applies_to"];
  return has_value(kind) ? static_cast<policy::AppliesTo>(kind.one_of(kOrderKinds))
                         : policy::AppliesTo::All;
}

policy::GpuReserve read_gpu_reserve(const Field& map) {
  allow_keys(map,
             {"cpu", "memory", "ephemeral_storage", "adaptive", "max_stranded_per_gpu", "models"});
  policy::GpuReserve reserve{.each = read_reserved(map, {})};
  if (has_value(map["adaptive"])) reserve.adaptive = map["adaptive"].boolean();
  if (const Field most = map["max_stranded_per_gpu"]; has_value(most)) {
    reserve.max_stranded_per_gpu = most.decimal();
    if (reserve.max_stranded_per_gpu > Decimal(1000)) most.fail("is too large: the most is 1000");
  }
  for (const Field& model : map["models"].members()) {
    const std::string name = parse_key(model, parse_gpu_model);
    has_value(model);
    allow_keys(model, {"cpu", "memory", "ephemeral_storage"});
    add_once(reserve.models, model, name, read_reserved(model, reserve.each));
  }
  return reserve;
}

policy::UpdateHeadroom read_headroom(const Field& map) {
  allow_keys(map, {"cpu", "memory", "ephemeral_storage", "largest_replica"});
  return {read_portion(map["cpu"], Resource::Cpu), read_portion(map["memory"], Resource::Memory),
          read_portion(map["ephemeral_storage"], Resource::EphemeralStorage),
          has_value(map["largest_replica"]) && map["largest_replica"].boolean()};
}

policy::StorageReserve read_storage_reserve(const Field& map) {
  allow_keys(map, {"per", "cpu", "memory"});
  policy::StorageReserve reserve{.each = read_reserved(map, {})};
  read_into(reserve.per_bytes, map["per"], text::parse_bytes);
  if (reserve.per_bytes < 1'000'000'000) map["per"].fail("must be at least 1G, as in 1Ti");
  return reserve;
}

policy::Measure read_measure(const Field& field) {
  if (field.string() == "storage") {
    field.fail(R"("storage" is ambiguous: write ephemeral_storage or persistent_storage)");
  }
  return static_cast<policy::Measure>(field.one_of(kMeasures));
}

policy::Ratio read_ratio(const Field& map) {
  allow_keys(map, {"resource", "per", "min", "max", "applies_to"});
  policy::Ratio ratio{.resource = read_measure(map["resource"]), .per = read_measure(map["per"])};
  if (ratio.resource == ratio.per) map["per"].fail("must differ from the resource");

  const auto parse_bound = is_size(ratio.resource) ? text::parse_bytes : text::parse_cpus;
  read_into(ratio.min, map["min"], parse_bound);
  read_into(ratio.max, map["max"], parse_bound);
  if (!ratio.min && !ratio.max) map.fail("needs a min, a max or both");
  if (ratio.min && ratio.max && *ratio.min > *ratio.max) map["min"].fail("is above the max");
  ratio.applies_to = read_applies_to(map);
  return ratio;
}

std::map<Resource, Portion> read_portions(const Field& map, std::string_view other_key = {}) {
  std::map<Resource, Portion> portions;
  for (const auto& [resource, field] : by_resource(map, kAllResources, other_key)) {
    portions[resource] = read_portion(field, resource);
  }
  return portions;
}

std::map<Resource, std::int64_t> read_replica_size(const Field& map) {
  constexpr std::array kOfAReplica{Resource::Cpu, Resource::Memory, Resource::EphemeralStorage,
                                   Resource::Gpu};
  std::map<Resource, std::int64_t> amounts;
  for (const auto& entry : by_resource(map, kOfAReplica)) {
    amounts[entry.first] = entry.second.parse(
        [&](std::string_view text) { return text::parse_amount(entry.first, text); });
  }
  return amounts;
}

}  // namespace

bool is_size(policy::Measure measure) {
  return measure != policy::Measure::Cpu && measure != policy::Measure::Gpu;
}

policy::Reserves read_reserves(const Field& reserve) {
  allow_keys(reserve, {"per_idle_gpu", "update_headroom", "per_idle_storage", "per_idle_ip"});
  allow_keys(reserve["per_idle_ip"], {"cpu", "memory"});
  return {read_gpu_reserve(reserve["per_idle_gpu"]), read_headroom(reserve["update_headroom"]),
          read_storage_reserve(reserve["per_idle_storage"]),
          read_reserved(reserve["per_idle_ip"], {})};
}

std::vector<policy::Ratio> read_ratios(const Field& ratios) {
  constexpr std::size_t kMaxRatios = 100;
  std::vector<policy::Ratio> all;
  for (const Field& ratio : ratios.items()) all.push_back(read_ratio(ratio));
  if (all.size() > kMaxRatios) ratios.fail(fmt::format("has more than {} ratios", kMaxRatios));
  return all;
}

policy::Limits read_limits(const Field& limits) {
  allow_keys(limits, {"max_leased", "per_owner", "per_replica"});
  const Field replica = limits["per_replica"];
  allow_keys(replica, {"min", "max"});
  policy::Limits all{read_portions(limits["max_leased"], "applies_to"),
                     read_portions(limits["per_owner"]), read_replica_size(replica["min"]),
                     read_replica_size(replica["max"]), read_applies_to(limits["max_leased"])};
  for (const auto& [resource, least] : all.replica_min) {
    const auto most = all.replica_max.find(resource);
    if (most != all.replica_max.end() && least > most->second) {
      replica["min"][name_of(resource)].fail("is above the max");
    }
  }
  return all;
}

}  // namespace bidgate::config
