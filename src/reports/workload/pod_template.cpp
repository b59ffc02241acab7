#include "pod_template.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "bidgate/akash/labels.h"
#include "bidgate/kube/objects.h"
#include "bidgate/text/guess.h"
#include "bidgate/text/strings.h"

namespace bidgate::reports {
namespace {

using text::Field;

constexpr std::array<std::string_view, 6> kPlanned{
    "cpu", "memory", "ephemeral-storage", "nvidia.com/gpu", "nvidia.com/pgpu", "amd.com/gpu"};

// Every amount that the containers name.
std::vector<Field> amounts_in(const Field& spec) {
  std::vector<Field> amounts;
  for (const char* list : {"initContainers", "containers"}) {
    for (const Field& container : spec[list].items()) {
      refuse_slips(container, {"resources"}, {"requests", "limits", "replicas"});
      const Field resources = container["resources"];
      resources.only({"requests", "limits", "claims"});
      for (const char* bound : {"requests", "limits"}) {
        std::ranges::move(resources[bound].members(), std::back_inserter(amounts));
      }
    }
  }
  return amounts;
}

// A misspelt amount would count as none.
bool is_planned(const Field& amount, planner::Needs& needs) {
  const std::string_view name = amount.key();
  if (std::ranges::find(kPlanned, name) != kPlanned.end()) return true;
  if (name.find('/') == std::string_view::npos && !name.starts_with("hugepages-")) {
    amount.fail("is an unknown resource: " + text::hint(name, kPlanned));
  }
  needs.note(fmt::format("Requests for {} are not planned.", text::in_quotes(name)));
  return false;
}

}  // namespace

void refuse_slips(const Field& map, const std::vector<std::string_view>& here,
                  const std::vector<std::string_view>& elsewhere) {
  for (const Field& member : map.members()) {
    const std::string_view key = member.key();
    if (std::ranges::count(elsewhere, key) > 0) {
      member.fail("does not belong here: check its indentation");
    }
    if (const auto meant = text::guess(key, here); meant && *meant != key) {
      member.fail("is unknown: " + text::hint(key, here));
    }
  }
}

Service read_pod_template(const Field& field, planner::Needs& needs) {
  const Field spec = field["spec"];
  refuse_slips(field, {}, {"replicas"});
  refuse_slips(spec, {}, {"replicas", "requests", "limits"});
  if (spec["containers"].items().empty()) spec["containers"].fail("is missing");
  const Pod pod = kube::read_pod(field.value());

  Service service{pod.request.cpu_millis, pod.request.memory_bytes, {}, pod.request.gpus};
  service.architecture = pod.needs.architecture;
  service.volumes.push_back({std::string(kEphemeralClass), pod.request.ephemeral_storage_bytes});
  for (const std::string& name : pod.needs.storage_classes) service.volumes.push_back({name, 0});
  for (const InstalledCards& cards : pod.needs.cards) service.cards.push_back(cards.card);
  for (const Field& amount : amounts_in(spec)) {
    if (!is_planned(amount, needs)) continue;
    // The name of a GPU resource starts with its vendor.
    const std::string_view name = amount.key();
    if (name.ends_with("gpu") && service.cards.empty() && amount.string_or("0") != "0") {
      service.cards.push_back({std::string(name.substr(0, name.find('.')))});
    }
  }
  if (service.cpu_millis == 0 && service.memory_bytes == 0) {
    needs.note("Some pods request no CPU and no memory, so they take none.");
  } else if (service.memory_bytes > 0 && service.memory_bytes < kMebibyte) {
    needs.note(
        "Some pods request under 1Mi of memory: a bare number is bytes, and m a thousandth.");
  }
  return service;
}

void read_placement(const Field& field, Service& service, planner::Needs& needs) {
  const Field spec = field["spec"];
  if (service.gpus > 0) {
    service.interconnect_group =
        field["metadata"]["labels"][akash::kInterconnectGroupLabel].string_or("");
  }
  if (!spec["affinity"] && !spec["nodeSelector"] && !spec["topologySpreadConstraints"]) return;
  needs.note(
      "Of a pod's selectors, affinity and spreading, only the CPU architecture and Akash's labels "
      "count.");
}

}  // namespace bidgate::reports
