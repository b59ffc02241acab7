#include "room.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "bidgate/api/inventory.h"

namespace bidgate::daemon {
namespace {

using Totals = std::map<std::string, double>;

Metric gauge_by(const char* label, std::string name, std::string help, Totals totals) {
  return {std::move(name), std::move(help), Metric::Type::Gauge,
          [label, totals = std::move(totals)] {
            std::vector<Sample> samples;
            samples.reserve(totals.size());
            for (const auto& [key, total] : totals) samples.push_back({{{label, key}}, total});
            return samples;
          }};
}

// Kubernetes does not say which of a node's cards a pod has, so several models count as one.
std::string label_of(const Hardware& hardware) {
  if (hardware.cards.empty()) return "unknown";
  const std::string& model = hardware.cards.front().card.model;
  const bool alike = std::ranges::all_of(
      hardware.cards, [&](const InstalledCards& cards) { return cards.card.model == model; });
  return alike ? model : "mixed";
}

}  // namespace

std::vector<Metric> room_metrics(const ViewCopy& copy) {
  const policy::Rooms rooms(copy.view, copy.settings->reserve);
  api::Account sum;
  Totals nodes{{"eligible", 0}}, idle, stranded, unhealthy;
  for (const policy::NodeView& node : copy.view.nodes) {
    if (node.exclusion == Exclusion::Absent) continue;
    ++nodes[node.eligible() ? "eligible" : std::string(name_of(node.exclusion))];
    if (!node.eligible()) continue;

    const api::Account account = api::account_of(node, rooms);
    sum += account;
    if (node.installed_gpus == 0) continue;

    const std::string model = label_of(copy.view.hardware[node.hardware]);
    idle[model] += static_cast<double>(account.idle_gpus);
    stranded[model] += account.stranded_gpus.value;
    unhealthy[model] += static_cast<double>(node.installed_gpus - node.allocatable.gpus);
  }

  const auto room_of = [&](Resource resource, std::string name, const char* what, double unit) {
    const auto in_units = [&](const Resources& all) {
      return static_cast<double>(all[resource]) / unit;
    };
    return gauge_by("state", std::move(name), std::string(what) + " on the eligible nodes.",
                    {{"allocatable", in_units(sum.allocatable)},
                     {"used", in_units(sum.used)},
                     {"leased", in_units(sum.leased.value)},
                     {"pending", in_units(sum.pending)},
                     {"held", in_units(sum.held)},
                     {"reserved", in_units(sum.reserved)},
                     {"headroom", in_units(sum.headroom)},
                     {"free", in_units(sum.free)}});
  };
  return {
      room_of(Resource::Cpu, "bidgate_room_cpus", "CPUs", kMillisPerCpu),
      room_of(Resource::Memory, "bidgate_room_memory_bytes", "Memory", 1),
      room_of(Resource::EphemeralStorage, "bidgate_room_ephemeral_storage_bytes", "Disk", 1),
      room_of(Resource::Gpu, "bidgate_room_gpus", "GPUs", 1),
      gauge_by("state", "bidgate_nodes", "Nodes, eligible or by why they are not.", nodes),
      gauge_by("model", "bidgate_idle_gpus", "GPUs that no pod uses.", idle),
      gauge_by("model", "bidgate_stranded_gpus", "Idle GPUs that lack room for a lease.", stranded),
      gauge_by("model", "bidgate_unhealthy_gpus", "GPUs labelled but not allocatable.", unhealthy),
  };
}

}  // namespace bidgate::daemon
