// What ties a tenant's pod to its order, and to the pods that it replaces.

#include "lease_pod.h"

#include <algorithm>

#include "bidgate/model/checksum.h"

namespace bidgate::kube {
namespace {

using text::Field;

constexpr std::int64_t kDefaultGraceSeconds = 30;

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

}  // namespace

void describe_lease_pod(const Field& object, const akash::Labels& labels, Pod& pod) {
  const auto service = akash::service_of(labels);
  const auto of_deployment = akash::value_of(labels, "pod-template-hash");
  pod.service = checksum_if_any(service);
  pod.revision = checksum_if_any(
      of_deployment ? of_deployment : akash::value_of(labels, "controller-revision-hash"));
  pod.unordered = unordered_part(object, service, pod.request);

  const Field metadata = object["metadata"];
  if (!metadata["deletionTimestamp"]) return;
  const Field grace = metadata["deletionGracePeriodSeconds"];
  pod.grace_seconds = grace ? grace.integer(0, INT64_MAX) : kDefaultGraceSeconds;
}

}  // namespace bidgate::kube
