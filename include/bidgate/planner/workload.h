#pragma once

// What `bidgate plan` is asked to find room for.

#include <algorithm>
#include <string>
#include <vector>

#include "bidgate/model/order.h"
#include "bidgate/planner/node_selector.h"

namespace bidgate::planner {

// Some equal pods.
struct Workload {
  std::string name;  // For messages: "web.yaml: Deployment shop".
  Service service;
  std::string scope;  // Interconnect groups of one name are the same group only within it.
};

// Anyone can post an order, so one that would spoil the plan is left out.
struct DeclinedOrder {
  std::string name;
  std::vector<Service> services;
};

struct DaemonSet {
  std::string id;  // "DaemonSet kube-system/kube-proxy".
  Service pod;
  NodeSelector nodes;
  bool from_a_pod = false;  // The demand has its pods, and not the object itself.
};

struct Needs {
  std::vector<Workload> workloads;
  std::vector<DeclinedOrder> declined;
  std::int64_t unread_orders = 0;  // Declined too, but past the limit on what is read.
  std::vector<DaemonSet> daemon_sets;
  std::vector<std::string> notes;  // What a plan leaves out. Each stands once.

  void note(std::string text) {
    if (std::ranges::find(notes, text) == notes.end()) notes.push_back(std::move(text));
  }
};

}  // namespace bidgate::planner
