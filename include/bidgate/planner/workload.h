#pragma once

// What `bidgate plan` is asked to find room for.

#include <algorithm>
#include <string>
#include <vector>

#include "bidgate/model/order.h"

namespace bidgate::planner {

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

  void note(std::string text) {
    if (std::ranges::find(notes, text) == notes.end()) notes.push_back(std::move(text));
  }
};

}  // namespace bidgate::planner
