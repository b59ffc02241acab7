// A pod's request, worked out as kube-scheduler does, its affinity and its tie to a lease.

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "bidgate/kube/objects.h"
#include "bidgate/model/checksum.h"
#include "fields.h"

namespace bidgate::kube {
namespace {

using text::Field;

constexpr std::int64_t kDefaultGraceSeconds = 30;

// A container's requests, or a pod's own. Its limits stand in for those that it leaves out.
Resources requests_of(const Field& owner) {
  const Field resources = owner["resources"];
  const Field limits = resources["limits"];
  return resources_in(resources["requests"], &limits);
}

Resources capped_sum(const Resources& a, const Resources& b) {
  return (a + b).at_most(Resources{1, 1, 1, 1, 1} * kMaxAmount);
}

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

// Nearly no pod does, and asking a Field for each of its parts would slow every list.
bool asks_for_other_devices(const Field& spec) {
  const auto is_other = [](const text::Member& amount) {
    return amount.key == kAmdGpu || amount.key == kPassthroughGpu || is_extended(amount.key);
  };
  for (const std::string_view list : {"initContainers", "containers"}) {
    const text::Value* containers = spec.value().find(list);
    if (containers == nullptr) continue;
    for (const text::Value& container : containers->items) {
      const text::Value* resources = container.find("resources");
      if (resources == nullptr) continue;
      for (const text::Member& bound : resources->members) {
        if (std::ranges::any_of(bound.value.members, is_other)) return true;
      }
    }
  }
  return false;
}

// The same sum as request_of(), for the resources that cannot be resized.
void read_other_devices(const Field& spec, Pod& pod) {
  Extended running;
  Extended peak;
  const auto add = [&](const Field& container, bool keeps_running) {
    const Field limits = container["resources"]["limits"];
    const Field requests = container["resources"]["requests"];
    Extended asked = extended_in(requests);
    asked.merge(extended_in(limits));
    for (const std::string_view name : {kAmdGpu, kPassthroughGpu}) {
      asked.emplace(name, std::max(amount_in(requests, name), amount_in(limits, name)));
    }
    for (const auto& [name, amount] : asked) {
      const std::int64_t sum = std::min(running[name] + amount, kMaxAmount);
      peak[name] = std::max(peak[name], sum);
      if (keeps_running) running[name] = sum;
    }
  };
  for (const Field& init : spec["initContainers"].items()) {
    add(init, init["restartPolicy"].string_or("") == "Always");
  }
  for (const Field& container : spec["containers"].items()) add(container, true);

  pod.amd_gpus = std::min(peak[std::string(kAmdGpu)], pod.request.gpus);
  pod.passthrough_gpus = std::min(peak[std::string(kPassthroughGpu)], pod.request.gpus);
  std::erase_if(peak, [](const auto& entry) { return !is_extended(entry.first); });
  pod.extended = std::move(peak);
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
  std::string architecture(akash::value_of(wanted, kArchitectureLabel).value_or(""));
  // The provider writes one term. Several are alternatives, so none of them is a need.
  if (terms.size() == 1) {
    const Field expressions = terms.front()["matchExpressions"];
    for (const Field& expression : expressions.items()) {
      const std::string how = expression["operator"].string_or("");
      if (how == "Gt" || how == "In" || how == "Exists") {
        wanted.push_back({expression["key"].string(), kSome});
      }
    }
    if (architecture.empty() && akash::value_of(wanted, kArchitectureLabel)) {
      architecture = only_value_in(expressions, kArchitectureLabel);
    }
  }
  for (akash::Label& label : wanted) label.value = kSome;
  Hardware needs = akash::hardware_of(wanted);
  needs.architecture = std::move(architecture);
  return needs;
}

std::string preferred_node_of(const Field& affinity) {
  std::string node;
  for (const Field& term : affinity["preferredDuringSchedulingIgnoredDuringExecution"].items()) {
    std::string named = only_value_in(term["preference"]["matchFields"], "metadata.name");
    if (!named.empty()) node = std::move(named);
  }
  return node;
}

std::uint32_t checksum_if_any(std::optional<std::string_view> name) {
  return name ? checksum(*name) : 0;
}

// The provider makes room for its attestation sidecar out of the tenant's own container: for the
// sidecar's limits, or under overcommit for its requests.
Resources cut_for_attestation(const Field& container, const Resources& own) {
  constexpr std::int64_t kLeastMillis = 10;
  const Resources limits = resources_in(container["resources"]["limits"]);
  const std::int64_t memory = (own.gpus > 0 ? 128 : 64) * kMebibyte;
  // It cuts no further than its least, which is what an order of 0.1 CPU comes to.
  const std::int64_t millis = own.cpu_millis == kLeastMillis ? 100 - kLeastMillis : 100;
  return {limits.cpu_millis > own.cpu_millis ? 10 : millis,
          limits.memory_bytes > own.memory_bytes ? memory / 2 : memory};
}

Resources unordered_part(const Field& object, std::optional<std::string_view> service,
                         const Resources& request) {
  const Field spec = object["spec"];
  const std::vector<Field> containers = spec["containers"].items();
  const bool has_sidecar = containers.size() > 1 || !spec["initContainers"].items().empty();
  const bool in_a_vm = spec["runtimeClassName"].string_or("").starts_with("kata");
  if (containers.empty() || (!has_sidecar && !in_a_vm && !spec["overhead"])) return {};

  const auto named = [&](std::string_view name) {
    return std::ranges::find(containers, name,
                             [](const Field& each) { return each["name"].string_or(""); });
  };
  const auto of_service = service ? named(*service) : containers.end();
  const Field& container = of_service == containers.end() ? containers.front() : *of_service;
  Resources ordered = requests_of(container);

  // A pod with no uid is being reviewed, perhaps before the provider's webhook adds the sidecar.
  const Field metadata = object["metadata"];
  const bool awaits_sidecar =
      in_a_vm && !metadata["uid"] && !metadata["annotations"]["akash.network/attestation-disabled"];
  if (named("akash-attestation-sidecar") != containers.end() || awaits_sidecar ||
      (has_sidecar && (in_a_vm || spec["overhead"]))) {
    ordered += cut_for_attestation(container, ordered);
  }
  const Resources more = request - ordered;
  return {more.cpu_millis, more.memory_bytes, more.ephemeral_storage_bytes};
}

// What ties a tenant's pod to its order, and to the pods that it replaces. `pod.request` must be
// what its spec asks for.
void describe_lease_pod(const Field& object, const akash::Labels& labels, Pod& pod) {
  const auto service = akash::service_of(labels);
  const auto of_deployment = akash::value_of(labels, "pod-template-hash");
  pod.service = checksum_if_any(service);
  pod.revision = checksum_if_any(
      of_deployment ? of_deployment : akash::value_of(labels, "controller-revision-hash"));
  pod.interconnect_group = checksum_if_any(akash::value_of(labels, akash::kInterconnectGroupLabel));
  pod.unordered = unordered_part(object, service, pod.request);

  const Field metadata = object["metadata"];
  if (!metadata["deletionTimestamp"]) return;
  const Field grace = metadata["deletionGracePeriodSeconds"];
  pod.grace_seconds = grace ? grace.integer(0, INT64_MAX) : kDefaultGraceSeconds;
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
  if (asks_for_other_devices(spec)) read_other_devices(spec, pod);
  if (pod.lease) describe_lease_pod(root, labels, pod);
  pod.ram_volume_bytes = std::min(ram_volume_bytes_of(spec), kMaxAmount - pod.request.memory_bytes);
  pod.request.memory_bytes += pod.ram_volume_bytes;

  const Field affinity = spec["affinity"]["nodeAffinity"];
  pod.needs = needs_of(spec, affinity);
  pod.preferred_node = preferred_node_of(affinity);
  return pod;
}

}  // namespace bidgate::kube
