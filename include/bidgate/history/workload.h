#pragma once

// What `bidgate plan` is asked to find room for.

#include <string>
#include <string_view>
#include <vector>

#include "bidgate/history/journal.h"
#include "bidgate/model/order.h"

namespace bidgate::history {

// Some equal pods.
struct Workload {
  std::string name;  // For messages: "web.yaml: Deployment shop".
  Service service;
  bool optional = false;  // It is left out if it fits no type, since anyone can post an order.
};

struct Needs {
  std::vector<Workload> workloads;
  Resources on_every_node;         // DaemonSets.
  std::vector<std::string> notes;  // What a plan leaves out. Each stands once.

  void note(std::string text);
};

// Adds the SDL or the Kubernetes manifests in `yaml`. Throws InputError with the line and cause.
void read_needs(const std::string& file, std::string_view yaml, const Overcommit& overcommit,
                Needs& needs);

// Adds the orders that were declined only for lack of room, and with `checks`, such checks too.
// An order that its owner sent again counts once, and not at all if it was leased in the end.
void add_declined(const Journal& journal, Time since, bool checks, Needs& needs,
                  const Progress& progress = {});

}  // namespace bidgate::history
