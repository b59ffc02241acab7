#include "keys.h"

#include <fmt/core.h>

#include <algorithm>

#include "bidgate/text/strings.h"

namespace bidgate::config {
namespace {

// Keys that have one home, and end up elsewhere by a slip of indentation.
constexpr std::array<std::string_view, 36> kHomes{"mode",
                                                  "log_level",
                                                  "server",
                                                  "server.token_file",
                                                  "cluster",
                                                  "cluster.kubeconfig",
                                                  "cluster.snapshot",
                                                  "cluster.max_staleness",
                                                  "provider",
                                                  "provider.status_url",
                                                  "provider.overcommit_pct",
                                                  "provider.refresh_pod",
                                                  "holds",
                                                  "reserve",
                                                  "reserve.per_idle_gpu",
                                                  "reserve.per_idle_gpu.adaptive",
                                                  "reserve.per_idle_gpu.models",
                                                  "reserve.per_idle_gpu.max_stranded_per_gpu",
                                                  "reserve.update_headroom",
                                                  "reserve.update_headroom.largest_replica",
                                                  "reserve.per_idle_storage",
                                                  "reserve.per_idle_ip",
                                                  "ratios",
                                                  "limits",
                                                  "limits.max_leased",
                                                  "limits.per_owner",
                                                  "limits.per_replica",
                                                  "owners",
                                                  "owners.discounts",
                                                  "owners.contracts",
                                                  "pricing",
                                                  "pricing.usd_per_month",
                                                  "pricing.minimum_usd_per_month",
                                                  "pricing.scarcity",
                                                  "pricing.blocks_per_month",
                                                  "pricing.akt"};

void refuse_if_misplaced(const Field& member) {
  const std::string_view key = member.key();
  if (key.starts_with("price_target_") || key == "keysecret" || key == "bidpricescript") {
    member.fail("is one of the provider's Helm values: convert those with `bidgate config import`");
  }
  for (const std::string_view home : kHomes) {
    const std::size_t dot = home.rfind('.');
    if (home.substr(dot + 1) != key) continue;
    if (dot == std::string_view::npos) member.fail("unknown key here; it belongs at the top level");
    member.fail(fmt::format("unknown key here; it belongs under {}", home.substr(0, dot)));
  }
}

}  // namespace

void allow_keys(const Field& map, Names keys) {
  for (const Field& member : map.members()) {
    if (std::ranges::find(keys, member.key()) == keys.end()) refuse_if_misplaced(member);
  }
  map.only(keys);
}

bool has_value(const Field& field) {
  if (!field && !field.key().empty()) field.fail("has no value: give it one, or remove the key");
  return static_cast<bool>(field);
}

bool has_keys(const Field& section) {
  return !section.members().empty();
}

std::string read_text(const Field& field) {
  constexpr std::size_t kMaxBytes = 4096;
  if (!field) return {};
  std::string value(text::trim(field.string()));
  if (text::printable(value, kMaxBytes) != value) {
    field.fail("has a control or invisible character, or is longer than 4096 bytes");
  }
  return value;
}

std::vector<std::pair<Resource, Field>> by_resource(const Field& map,
                                                    std::span<const Resource> allowed,
                                                    std::string_view other_key) {
  std::vector<std::string_view> names(allowed.size());
  std::ranges::transform(allowed, names.begin(), name_of);
  if (!other_key.empty()) names.push_back(other_key);
  allow_keys(map, names);

  std::vector<std::pair<Resource, Field>> fields;
  for (const Resource resource : allowed) {
    const Field field = map[name_of(resource)];
    if (has_value(field)) fields.emplace_back(resource, field);
  }
  return fields;
}

}  // namespace bidgate::config
