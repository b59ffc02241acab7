#pragma once

// The flags of the commands that act with an admin's rights on the two Helm releases.

#include <string>

#include "bidgate/kube/credentials.h"
#include "bidgate/setup/releases.h"
#include "flags.h"

namespace bidgate::cli {

// An empty string was not given.
struct ClusterOptions {
  std::string kubeconfig;
  std::string context;
  std::string name_space;
  std::string release;
  std::string provider_namespace;
  std::string provider_release;

  setup::Releases releases() const;
  kube::CredentialSource credentials() const;
  // As they were given, each after a space, for a command that is printed.
  std::string flags() const;
};

void add_cluster_options(CLI::App& command, ClusterOptions& options);

}  // namespace bidgate::cli
