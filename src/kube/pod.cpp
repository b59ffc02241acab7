// A pod's request, worked out as kube-scheduler does, and what its affinity asks for.

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "bidgate/kube/objects.h"
#include "fields.h"
#include "lease_pod.h"

namespace bidgate::kube {
namespace {

using text::Field;

// While a resize is under way, the kubelet may hold more than the spec asks for, or less.
class Resize {
 public:
  explicit Resize(const Field& status)
      // Before Kubernetes 1.33, a field said this, and not a condition.
      : infeasible_(condition_in(status, "PodResizePending")["reason"].string_or("") ==
                        "Infeasible" ||
                    status["resize"].string_or("") == "Infeasible") {
    for (const std::string_view list : {"containerStatuses", "initContainerStatuses"}) {
      for (Field& each : status[list].items()) {
        const text::Value* name = each.value().find("name");
        if (name != nullptr) statuses_.emplace(name->text, std::move(each));
      }
    }
  }

  Resources container(const Field& spec) const {
    const Resources asked = requests_of(spec);
    const auto status = statuses_.find(spec["name"].string_or(""));
    return status == statuses_.end() ? asked : with_status(asked, status->second);
  }

  Resources with_status(const Resources& asked, const Field& status) const {
    const Field running = status["resources"]["requests"];
    const Field allocated = status["allocatedResources"];
    if (!running && !allocated) return asked;
    const Resources held = resources_in(running).at_least(resources_in(allocated));
    return infeasible_ ? held : asked.at_least(held);
  }

 private:
  std::map<std::string_view, Field> statuses_;
  bool infeasible_;
};

Resources request_of(const Field& spec, const Field& status) {
  const Resize resize(status);
  Resources sidecars;
  Resources starting;
  for (const Field& init : spec["initContainers"].items()) {
    if (init["restartPolicy"].string_or("") == "Always") {
      sidecars = capped_sum(sidecars, resize.container(init));
    } else {
      starting = starting.at_least(capped_sum(sidecars, resize.container(init)));
    }
  }
  Resources running = sidecars;
  for (const Field& container : spec["containers"].items()) {
    running = capped_sum(running, resize.container(container));
  }
  Resources request = running.at_least(starting);
  const Resources overhead = resources_in(spec["overhead"]);

  if (const Field own = spec["resources"]) {
    // A pod's own status includes its overhead.
    const Resources whole =
        resize.with_status(capped_sum(requests_of(spec), overhead), status) - overhead;
    for (const Resource resource : {Resource::Cpu, Resource::Memory}) {
      const std::string_view name = name_of(resource);
      if (own["requests"][name] || (own["limits"][name] && request[resource] == 0)) {
        request[resource] = std::max<std::int64_t>(whole[resource], 0);
      }
    }
  }
  return capped_sum(request, overhead);
}

std::int64_t passthrough_gpus_of(const Field& spec) {
  std::int64_t gpus = 0;
  for (const Field& container : spec["containers"].items()) {
    const Field resources = container["resources"];
    gpus += std::max(passthrough_gpus_in(resources["requests"]),
                     passthrough_gpus_in(resources["limits"]));
    gpus = std::min(gpus, kMaxAmount);
  }
  return gpus;
}

std::int64_t ram_volume_bytes_of(const Field& spec) {
  std::int64_t bytes = 0;
  for (const Field& volume : spec["volumes"].items()) {
    const Field folder = volume["emptyDir"];
    if (!folder || folder["medium"].string_or("") != "Memory") continue;
    if (const Field limit = folder["sizeLimit"]) {
      bytes = std::min(bytes + bytes_in(limit), kMaxAmount);
    }
  }
  return bytes;
}

Hardware needs_of(const Field& spec, const Field& affinity) {
  constexpr std::string_view kSome = "1";
  akash::Labels wanted = labels_in(spec["nodeSelector"]);
  const std::vector<Field> terms =
      affinity["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"].items();
  // The provider writes one term. Several are alternatives, so none of them is a need.
  if (terms.size() == 1) {
    for (const Field& expression : terms.front()["matchExpressions"].items()) {
      const std::string how = expression["operator"].string_or("");
      if (how == "Gt" || how == "In" || how == "Exists") {
        wanted.push_back({expression["key"].string(), kSome});
      }
    }
  }
  for (akash::Label& label : wanted) label.value = kSome;
  return akash::hardware_of(wanted);
}

std::string preferred_node_of(const Field& affinity) {
  std::string node;
  for (const Field& term : affinity["preferredDuringSchedulingIgnoredDuringExecution"].items()) {
    for (const Field& match : term["preference"]["matchFields"].items()) {
      const std::vector<Field> values = match["values"].items();
      if (match["key"].string_or("") == "metadata.name" &&
          match["operator"].string_or("") == "In" && values.size() == 1) {
        node = values.front().string();
      }
    }
  }
  return node;
}

}  // namespace

bool read_pod_looks_into(std::string_view key) {
  // clang-format off
  static constexpr auto kKeys = std::to_array<std::string_view>({
      "metadata", "labels", "annotations",
      "spec", "containers", "initContainers", "resources", "requests", "limits", "overhead",
      "volumes", "emptyDir", "nodeSelector", "affinity", "nodeAffinity",
      "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms", "matchExpressions",
      "preferredDuringSchedulingIgnoredDuringExecution", "preference", "matchFields", "values",
      "status", "conditions", "containerStatuses", "initContainerStatuses", "allocatedResources"});
  // clang-format on
  return std::ranges::find(kKeys, key) != kKeys.end();
}

Pod read_pod(const text::Value& object) {
  const Field root(object);
  const Field metadata = root["metadata"];
  const Field spec = root["spec"];
  const Field status = root["status"];

  Pod pod;
  pod.namespace_name = metadata["namespace"].string_or("");
  pod.name = metadata["name"].string_or("");
  pod.node = spec["nodeName"].string_or("");
  const akash::Labels labels = labels_in(metadata["labels"]);
  pod.lease = akash::is_lease_pod(labels);
  pod.starting = !metadata["deletionTimestamp"] &&
                 condition_in(status, "Ready")["status"].string_or("") != "True";

  pod.request = request_of(spec, status);
  pod.request.pods = 1;
  if (pod.request.gpus > 0) {
    pod.passthrough_gpus = std::min(passthrough_gpus_of(spec), pod.request.gpus);
  }
  if (pod.lease) describe_lease_pod(root, labels, pod);
  pod.ram_volume_bytes = std::min(ram_volume_bytes_of(spec), kMaxAmount - pod.request.memory_bytes);
  pod.request.memory_bytes += pod.ram_volume_bytes;

  const Field affinity = spec["affinity"]["nodeAffinity"];
  pod.needs = needs_of(spec, affinity);
  pod.preferred_node = preferred_node_of(affinity);
  return pod;
}

}  // namespace bidgate::kube
