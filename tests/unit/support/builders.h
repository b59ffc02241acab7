#pragma once

// Short ways to write nodes, orders and settings. CPUs are whole and sizes are in GiB.

#include <string>
#include <utility>
#include <vector>

#include "bidgate/policy/decide.h"

namespace bidgate::testing {

inline Resources amounts(std::int64_t cpus, std::int64_t memory_gib = 0, std::int64_t gpus = 0) {
  return {cpus * kMillisPerCpu, memory_gib * kGibibyte, 0, gpus, 0};
}

inline Card card(std::string model, std::string ram = "", std::string interface = "") {
  return {"nvidia", std::move(model), std::move(ram), std::move(interface)};
}

inline Node cpu_node(std::string name, std::int64_t cpus, std::int64_t memory_gib = 1024) {
  return {std::move(name),
          Exclusion::None,
          {cpus * kMillisPerCpu, memory_gib * kGibibyte, 10'000 * kGibibyte, 0, 110}};
}

inline Node gpu_node(std::string name, std::int64_t cpus, std::int64_t gpus,
                     const Card& installed = card("a100", "80Gi", "sxm")) {
  Node node = cpu_node(std::move(name), cpus);
  node.allocatable.gpus = gpus;
  node.hardware.cards = {{installed, gpus}};
  return node;
}

inline policy::NodeView& add_node(policy::ClusterView& view, const Node& node,
                                  const Resources& used = {}) {
  view.nodes.emplace_back();
  policy::describe_node(view, static_cast<policy::NodeId>(view.nodes.size() - 1), node);
  view.nodes.back().used = used;
  return view.nodes.back();
}

inline policy::ClusterView view_of(const std::vector<Node>& nodes) {
  policy::ClusterView view;
  for (const Node& node : nodes) add_node(view, node);
  return view;
}

inline Service cpu_service(std::int64_t cpus, std::int64_t count = 1) {
  return {.cpu_millis = cpus * kMillisPerCpu, .memory_bytes = kGibibyte, .count = count};
}

inline Service gpu_service(std::int64_t gpus, std::int64_t cpus, std::int64_t count = 1,
                           const Card& wanted = card("a100")) {
  Service service = cpu_service(cpus, count);
  service.gpus = gpus;
  service.cards = {wanted};
  return service;
}

// With a maximum that no price reaches.
inline Order order_of(std::vector<Service> services, std::string owner = "") {
  return {.services = std::move(services),
          .max_price = Decimal{1'000'000'000'000},
          .owner = std::move(owner)};
}

inline policy::Settings with_gpu_reserve(std::int64_t cpus) {
  policy::Settings settings;
  settings.reserve.per_idle_gpu.each = amounts(cpus);
  return settings;
}

// The rules of config/bidgate.yaml.
inline policy::Settings shipped_settings() {
  policy::Settings settings;
  settings.reserve.per_idle_gpu.adaptive = true;
  return settings;
}

// Those, with a floor and headroom.
inline policy::Settings cautious_settings() {
  policy::Settings settings = shipped_settings();
  settings.reserve.per_idle_gpu.each = amounts(8, 32);
  settings.reserve.update_headroom = {.cpu = {2 * kMillisPerCpu}, .memory = {50'000, true}};
  return settings;
}

// "bid", or the reasons' codes with spaces between them.
inline std::string verdict(const policy::Decision& decision) {
  std::string text = decision.bid ? "bid" : "";
  for (const policy::Reason& reason : decision.reasons) {
    text += (text.empty() ? "" : " ") + std::string(policy::name_of(reason.code));
  }
  return text;
}

}  // namespace bidgate::testing
