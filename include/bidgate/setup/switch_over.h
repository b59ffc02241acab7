#pragma once

// Gives a running provider the hook, or its old script again, with no restart. A script has three
// places: the ConfigMap that the provider mounts, Helm's record, and the admin's file of values.

#include <optional>
#include <string>
#include <vector>

#include "bidgate/setup/hook_script.h"
#include "bidgate/setup/releases.h"

namespace bidgate::setup {

struct Switch {
  Releases releases;
  std::string values_file;       // Empty if none was given.
  std::optional<OldScript> old;  // In place of the one that the provider has.
  std::string url;               // In place of the Service's.
  bool falls_back = true;
};

// Both return what to tell the admin, a sentence a line. Whatever could refuse is asked before the
// first write, so an InputError normally means that nothing has changed. Both can be run again.
std::vector<std::string> install_hook(Kubernetes& cluster, const Switch& wanted);
std::vector<std::string> remove_hook(Kubernetes& cluster, const Switch& wanted);

}  // namespace bidgate::setup
