#pragma once

// Short ways to ask the policy, so that a test reads as a row of situation and answer.

#include "support/builders.h"

namespace bidgate::testing {

using policy::ClusterView;
using policy::decide;
using policy::Settings;

inline std::string answer(const std::vector<Service>& services, const ClusterView& view,
                          const Settings& settings = {}) {
  return verdict(decide(order_of(services), view, settings));
}

inline std::string message(const Service& service, const ClusterView& view,
                           const Settings& settings = {}) {
  return decide(order_of({service}), view, settings).reasons.at(0).message;
}

// "node x replicas" for each part of the placement.
inline std::string plan(const Service& service, const ClusterView& view,
                        const Settings& settings = {}) {
  std::string text;
  for (const auto& part : decide(order_of({service}), view, settings).placement) {
    text += view.nodes[part.node].name + " x" + std::to_string(part.replicas) + ";";
  }
  return text;
}

inline ClusterView one_node(const Node& node, const Resources& used = {}) {
  ClusterView view;
  add_node(view, node, used);
  return view;
}

inline Service with_volume(Service service, const std::string& storage_class, std::int64_t gib) {
  service.volumes.push_back({storage_class, gib * kGibibyte});
  return service;
}

}  // namespace bidgate::testing
