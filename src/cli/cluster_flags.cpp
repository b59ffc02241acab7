#include "cluster_flags.h"

#include <fmt/core.h>

#include <array>
#include "bidgate/text/strings.h"

namespace bidgate::cli {
namespace {

struct ClusterFlag {
  std::string_view names;  // The last is the one to print.
  std::string ClusterOptions::* value;
  const char* help;
};

constexpr std::array kClusterFlags{
    ClusterFlag{"--kubeconfig", &ClusterOptions::kubeconfig,
                "In place of the one that kubectl finds"},
    ClusterFlag{"--kube-context,--context", &ClusterOptions::context,
                "In place of its current context"},
    ClusterFlag{"-n,--namespace", &ClusterOptions::name_space,
                "bidgate's namespace, if not akash-services"},
    ClusterFlag{"--release", &ClusterOptions::release, "bidgate's Helm release, if not bidgate"},
    ClusterFlag{"--provider-namespace", &ClusterOptions::provider_namespace,
                "The provider's namespace, if not the same"},
    ClusterFlag{"--provider-release", &ClusterOptions::provider_release,
                "The provider's Helm release, if not akash-provider"}};

}  // namespace

setup::Releases ClusterOptions::releases() const {
  setup::Releases chosen;
  if (!name_space.empty()) chosen.bidgate.name_space = chosen.provider.name_space = name_space;
  if (!release.empty()) chosen.bidgate.name = release;
  if (!provider_namespace.empty()) chosen.provider.name_space = provider_namespace;
  if (!provider_release.empty()) chosen.provider.name = provider_release;
  return chosen;
}

kube::CredentialSource ClusterOptions::credentials() const {
  kube::CredentialSource source = kube::find_credentials_as_kubectl(kubeconfig);
  source.context = context;
  return source;
}

std::string ClusterOptions::flags() const {
  std::string given;
  for (const auto& [names, value, help] : kClusterFlags) {
    if ((this->*value).empty()) continue;
    given +=
        fmt::format(" {} {}", names.substr(names.rfind(',') + 1), text::shell_word(this->*value));
  }
  return given;
}

void add_cluster_options(CLI::App& command, ClusterOptions& options) {
  for (const auto& [names, value, help] : kClusterFlags) {
    command.add_option(std::string(names), options.*value, help);
  }
}

}  // namespace bidgate::cli
