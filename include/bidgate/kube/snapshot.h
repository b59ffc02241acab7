#pragma once

#include <string>
#include <vector>

#include "bidgate/cluster/events.h"

namespace bidgate::kube {

struct Snapshot {
  // The three lists, then a Fresh for each that never ages. Apply them in order.
  std::vector<cluster::Event> events;
  // One line for each node or pod that could not be read, and whose node is therefore excluded.
  std::vector<std::string> warnings;
};

// Reads the output of `kubectl get nodes,namespaces,pods -A -o json`, without holding the file in
// memory. Typed lists, single objects, and several of these in a row also work. Other kinds are
// skipped. Throws InputError, naming the file.
Snapshot read_snapshot(const std::string& path);

}  // namespace bidgate::kube
