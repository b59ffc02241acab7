#include "bidgate/config/warnings.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>

#include "bidgate/policy/price.h"
#include "price_list.h"

namespace bidgate::config {
namespace {

using Warnings = std::vector<std::string>;

void check_file(Warnings& warnings, std::string_view key, const std::string& path) {
  if (path.empty() || access(path.c_str(), R_OK) == 0) return;
  warnings.push_back(fmt::format("{}: cannot read {}, which the daemon needs", key, path));
}

void check_cluster(Warnings& warnings, const Cluster& cluster) {
  check_file(warnings, "cluster.snapshot", cluster.snapshot);
  if (cluster.snapshot.empty()) {
    check_file(warnings, "cluster.kubeconfig", cluster.kubeconfig);
  } else if (!cluster.kubeconfig.empty()) {
    warnings.emplace_back("cluster.kubeconfig: is not used until cluster.snapshot is removed");
  }
}

void check_owners(Warnings& warnings, const policy::Owners& owners, bool has_allow_url) {
  const auto check = [&](std::string_view key, const std::string& owner) {
    if (owner.starts_with("akash1")) return;
    warnings.push_back(
        fmt::format("owners.{}: {} is no Akash address, so it matches nobody", key, owner));
  };
  for (const std::string& owner : owners.allow) check("allow", owner);
  for (const auto& discount : owners.discounts) check("discounts", discount.first);
  for (const auto& [owner, contract] : owners.contracts) {
    check("contracts", owner);
    const bool shut_out = !owners.allow.empty() && !owners.allow.contains(owner) && !has_allow_url;
    if (shut_out || owners.deny.contains(owner)) {
      warnings.push_back(fmt::format(
          "owners.contracts: {} is denied or not allowed, so it can lease nothing", owner));
    }
  }
  for (const std::string& owner : owners.deny) {
    check("deny", owner);
    if (!owners.allow.contains(owner)) continue;
    warnings.push_back(fmt::format("owners.deny: {} is also allowed, and is denied", owner));
  }
}

void check_pricing(Warnings& warnings, const policy::Pricing& pricing) {
  constexpr std::array<std::string_view, 4> kClasses{"default", "beta1", "beta2", "beta3"};
  for (const auto& [name, rate] : pricing.storage) {
    if (std::ranges::find(kClasses, name) != kClasses.end()) continue;
    warnings.push_back(
        fmt::format("pricing.usd_per_month.storage: an SDL can name default, beta1, beta2 and "
                    "beta3, but not {}",
                    name));
  }
  const Decimal unlisted = policy::gpu_rate({}, pricing);
  if (const auto any = pricing.gpu.find(kAnyGpu);
      any != pricing.gpu.end() && any->second != unlisted) {
    warnings.push_back(fmt::format(
        "pricing.usd_per_month.gpu: * is no fallback: a card that is not listed sells for {}",
        unlisted.str()));
  }
}

}  // namespace

std::vector<std::string> warnings_about(const Config& config) {
  Warnings warnings;
  check_cluster(warnings, config.cluster);
  if (config.webhook) {
    check_file(warnings, "webhook.cert_file", config.webhook->cert_file);
    check_file(warnings, "webhook.key_file", config.webhook->key_file);
  }
  check_owners(warnings, config.settings->owners, !config.owner_lists.allow_url.empty());
  check_pricing(warnings, config.settings->pricing);
  return warnings;
}

}  // namespace bidgate::config
