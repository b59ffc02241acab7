#pragma once

// The two Helm releases, bidgate's and the provider's, as the cluster has them.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bidgate/setup/helm_record.h"
#include "bidgate/setup/kubernetes.h"

namespace bidgate::setup {

inline constexpr std::string_view kScriptFile = "price_script.sh";

struct Release {
  std::string name_space;
  std::string name;
};

struct Releases {
  Release bidgate{"akash-services", "bidgate"};
  Release provider{"akash-services", "akash-provider"};

  // What each chart calls its objects.
  std::string bidgate_name() const;
  std::string provider_name() const;
};

// Where the provider finds bidgate. Nothing if it is not installed.
std::optional<std::string> read_service_url(Kubernetes& cluster, const Releases& releases);

// Throws InputError if its Secret is missing.
std::string read_token(Kubernetes& cluster, const Releases& releases);

struct ProviderObjects {
  std::string name;      // Of its StatefulSet.
  text::Value workload;  // That StatefulSet, or null.
  text::Value scripts;   // The ConfigMap that it mounts.
  std::string strategy;  // "shellScript", "scale", or empty if that cannot be told.

  std::string scripts_name() const { return name + "-script"; }
  // Nothing if it has none, or would not run it.
  std::optional<std::string> script() const;
};

// Throws InputError if it is not installed.
ProviderObjects read_provider(Kubernetes& cluster, const Releases& releases);

// The newest record, and after it the deployed one if that is another. An upgrade with
// `--reuse-values` starts from the last of these. Empty if Helm did not install the release.
std::vector<HelmRecord> read_records(Kubernetes& cluster, const Release& release);

// The start of a command that upgrades the provider and changes nothing. The version may be empty.
std::string provider_upgrade(const Release& release, const std::string& chart_version);

// The commands that give a provider with no script the stock one. They restart it.
std::vector<std::string> stock_script_commands(const Release& release,
                                               const std::string& chart_version);

}  // namespace bidgate::setup
