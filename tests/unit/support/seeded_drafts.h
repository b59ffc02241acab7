#pragma once

// Small random clusters, rules and drafts, for the properties of suggestions and capacity.

#include <random>
#include <vector>

#include "bidgate/model/draft.h"
#include "support/builders.h"

namespace bidgate::testing {

// As an SDL with one profile for each service, named a, b, c and so on.
inline Draft sdl_of(std::vector<Service> services, std::int64_t amount = 1'000'000) {
  Draft draft{order_of(std::move(services))};
  for (const Service& service : draft.order.services) {
    const std::string name(1, static_cast<char>('a' + draft.entries.size()));
    draft.entries.push_back(
        {{name},
         name,
         Decimal{amount},
         std::vector<std::string>(service.volumes.size(), "data"),
         std::vector<std::string>(static_cast<std::size_t>(service.ips), name)});
  }
  draft.order.max_price = sdl_max_price(draft);
  return draft;
}

class SeededDrafts {
 public:
  explicit SeededDrafts(std::uint32_t seed) : random_(seed) {}

  policy::ClusterView cluster() {
    policy::ClusterView view;
    for (std::int64_t i = between(1, 4); i > 0; --i) {
      const std::int64_t cpus = one_of({8, 32, 64, 96});
      const std::int64_t gpus = one_of({0, 0, 2, 4, 8});
      const std::string name = "node-" + std::to_string(i);
      Node node = gpus > 0 ? gpu_node(name, cpus, gpus, some_card()) : cpu_node(name, cpus);
      node.allocatable.memory_bytes = one_of({32, 128, 512}) * kGibibyte;
      node.allocatable.ephemeral_storage_bytes = one_of({100, 1000}) * kGibibyte;
      if (chance(2)) node.hardware.storage_classes = {chance(2) ? "beta2" : "beta3"};
      add_with_load(view, node, cpus, gpus);
    }
    view.sources.storage_bytes = {
        true, false, {{{"beta2", 500 * kGibibyte}, {"beta3", kGibibyte}}}};
    view.sources.ips = {true, false, between(0, 1)};
    return view;
  }

  policy::Settings settings() {
    using policy::Measure;
    policy::Settings settings =
        chance(4) ? policy::Settings{} : (chance(3) ? shipped_settings() : cautious_settings());
    settings.pricing.gpu = {{"a100", Decimal{900}}, {"t4", Decimal{80}}};
    if (chance(4)) settings.overcommit = {between(1, 3), between(1, 2), between(1, 2)};
    if (chance(3))
      settings.ratios.push_back({Measure::Memory, Measure::Cpu, kGibibyte, 8 * kGibibyte});
    if (chance(5)) settings.ratios.push_back({Measure::Cpu, Measure::EphemeralStorage, 250, {}});
    if (chance(5)) settings.ratios.push_back({Measure::Cpu, Measure::Gpu, 2000, 24'000});
    if (chance(6)) settings.limits.replica_min[Resource::Cpu] = 750;
    if (chance(6)) settings.limits.replica_max[Resource::Memory] = 48 * kGibibyte;
    if (chance(6)) settings.limits.max_leased[Resource::Cpu] = {600'000, true};
    return settings;
  }

  Draft draft() {
    std::vector<Service> services(static_cast<std::size_t>(one_of({1, 1, 1, 2, 3})));
    for (Service& service : services) {
      service = {one_of({500, 2000, 16'000, 48'000}),
                 one_of({1, 8, 64, 200}) * kGibibyte,
                 {{"ephemeral", one_of({1, 20, 300}) * kGibibyte}},
                 one_of({0, 0, 0, 1, 2, 8})};
      if (service.gpus > 0) service.cards = {chance(3) ? Card{"nvidia"} : card(some_card().model)};
      if (chance(6)) service.volumes.push_back({chance(2) ? "beta3" : "ram", 10 * kGibibyte});
      service.count = one_of({1, 1, 1, 2, 5, 100});
      service.ips = chance(8) ? 1 : 0;
      service.endpoints = 2;
    }
    Draft draft = sdl_of(std::move(services), chance(4) ? 20 : 1'000'000);
    if (chance(3)) draft.entries.clear();
    return draft;
  }

 private:
  void add_with_load(policy::ClusterView& view, const Node& node, std::int64_t cpus,
                     std::int64_t gpus) {
    const Resources used{between(0, cpus * 500), between(0, 16 * kGibibyte), 0,
                         between(0, gpus / 2)};
    policy::NodeView& added = add_node(view, node, used);
    if (chance(4)) added.held = {1500, kGibibyte, 0, std::min<std::int64_t>(gpus, 1), 1};
  }

  // The standard distributions differ between libraries, and the engine does not.
  std::int64_t between(std::int64_t least, std::int64_t most) {
    return least +
           static_cast<std::int64_t>(random_() % static_cast<std::uint64_t>(most - least + 1));
  }
  bool chance(std::int64_t one_in) { return between(1, one_in) == 1; }
  std::int64_t one_of(std::initializer_list<std::int64_t> values) {
    return values.begin()[between(0, std::ssize(values) - 1)];
  }
  Card some_card() { return chance(2) ? card("a100", "80Gi") : card("t4", "16Gi"); }

  std::mt19937_64 random_;
};

}  // namespace bidgate::testing
