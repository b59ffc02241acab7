#include "bidgate/kube/objects.h"

#include <string>
#include <vector>

#include "bidgate/text/sieve.h"
#include "support/catch.h"

namespace bidgate::kube {
namespace {

using cluster::Kind;

// It is sifted first, so a key that read_pod_looks_into() lacks fails the test that needs it.
Pod pod_of(const std::string& yaml) {
  const auto detail_of = [](std::string_view key, std::size_t /*depth*/) {
    return read_pod_looks_into(key) ? text::Detail::Entries : text::Detail::Outline;
  };
  Pod pod;
  text::sift_yaml(yaml, {}, {.detail_of = detail_of, .on_document = [&](const text::Value& object) {
                               pod = read_pod(object);
                             }});
  return pod;
}

Reading seen(Kind kind, const std::string& yaml) {
  return read_seen(kind, text::parse_yaml(yaml));
}

std::string asks(const std::string& cpu) {
  return "{name: a, resources: {requests: {cpu: " + cpu + "}}}";
}

std::string sidecar(const std::string& cpu) {
  return "{name: s, restartPolicy: Always, resources: {requests: {cpu: " + cpu + "}}}";
}

TEST_CASE("a pod's CPU is what the scheduler counts") {
  struct Row {
    std::string situation, spec, status;
    std::int64_t millis;
  };
  const std::string two = "containers: [" + asks("2") + "]";
  const std::string infeasible = "conditions: [{type: PodResizePending, reason: Infeasible}], ";
  const std::string has_one = "containerStatuses: [{name: a, resources: {requests: {cpu: 1}}}]";
  const std::vector<Row> rows{
      {"containers add up", "containers: [" + asks("500m") + "," + asks("0.25") + "]", "", 750},
      {"no request", "containers: [{name: a}]", "", 0},
      {"rounded up", "containers: [" + asks("100u") + "]", "", 1},
      {"an exponent", "containers: [" + asks("1E1") + "]", "", 10'000},
      {"a limit alone", "containers: [{resources: {limits: {cpu: 3}}}]", "", 3000},
      {"a limit above a request of 0",
       "containers: [{resources: {limits: {cpu: 3}, requests: {cpu: 0}}}]", "", 0},
      {"a smaller init container", two + ", initContainers: [" + asks("1") + "]", "", 2000},
      {"the largest init container",
       two + ", initContainers: [" + asks("5") + "," + asks("3") + "]", "", 5000},
      {"a sidecar", two + ", initContainers: [" + sidecar("1") + "]", "", 3000},
      {"a sidecar before an init container",
       two + ", initContainers: [" + sidecar("1") + "," + asks("5") + "]", "", 6000},
      {"a sidecar after it", two + ", initContainers: [" + asks("5") + "," + sidecar("1") + "]", "",
       5000},
      {"overhead", two + ", overhead: {cpu: 250m}", "", 2250},
      {"the pod's own request", two + ", resources: {requests: {cpu: 4}}, overhead: {cpu: 1}", "",
       5000},
      {"its own for memory only", two + ", resources: {requests: {memory: 1Gi}}", "", 2000},
      {"its own, still shrinking", two + ", resources: {requests: {cpu: 4}}, overhead: {cpu: 1}",
       "allocatedResources: {cpu: 7}", 7000},
      {"growing", two, has_one, 2000},
      {"shrinking", two, "containerStatuses: [{name: a, resources: {requests: {cpu: 6}}}]", 6000},
      {"allocated", two, "containerStatuses: [{name: a, allocatedResources: {cpu: 5}}]", 5000},
      {"another container's status", two,
       "containerStatuses: [{name: b, allocatedResources: {cpu: 5}}]", 2000},
      {"a sidecar shrinking", two + ", initContainers: [" + sidecar("1") + "]",
       "initContainerStatuses: [{name: s, resources: {requests: {cpu: 4}}}]", 6000},
      {"an init container shrinking", two + ", initContainers: [{name: i}]",
       "initContainerStatuses: [{name: i, allocatedResources: {cpu: 4}}]", 4000},
      {"infeasible", two, infeasible + has_one, 1000},
      {"infeasible, before 1.33", two, "resize: Infeasible, " + has_one, 1000},
      {"deferred", two, "conditions: [{type: PodResizePending, reason: Deferred}], " + has_one,
       2000},
      {"capped", "containers: [" + asks("9E") + "," + asks("9E") + "], overhead: {cpu: 9E}", "",
       kMaxAmount},
  };
  for (const Row& row : rows) {
    INFO(row.situation);
    const Pod pod = pod_of("{spec: {" + row.spec + "}, status: {" + row.status + "}}");
    CHECK(pod.request.cpu_millis == row.millis);
  }
}

TEST_CASE("a lease pod is read as the provider makes it") {
  const Pod pod = pod_of(R"(
metadata: {generateName: web-, labels: {akash.network/manifest-service: web}}
spec:
  containers:
  - resources:
      requests: {cpu: 1, memory: 1Gi, ephemeral-storage: 1500m}
      limits: {memory: 2Gi, nvidia.com/gpu: 2, nvidia.com/pgpu: 1}
  volumes:
  - emptyDir: {medium: Memory, sizeLimit: 64Gi}
  - emptyDir: {medium: Memory}
  - emptyDir: {sizeLimit: 5Gi}
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
        - matchExpressions:
          - {key: akash.network/capabilities.gpu.vendor.nvidia.model.a100, operator: Gt}
          - {key: akash.network/capabilities.storage.class.beta3, operator: Gt}
          - {key: akash.network/capabilities.storage.class.beta1, operator: DoesNotExist}
      preferredDuringSchedulingIgnoredDuringExecution:
      - preference: {matchFields: [{key: metadata.name, operator: In, values: [gpu-1]}]}
)");
  CHECK(pod.request == Resources{1000, 65 * kGibibyte, 2, 3, 1});
  CHECK(pod.ram_volume_bytes == 64 * kGibibyte);
  CHECK(pod.needs == Hardware{{{{"nvidia", "a100"}, 1}}, {"beta3"}});
  CHECK(pod.preferred_node == "gpu-1");
  CHECK((pod.lease && pod.starting && pod.name.empty()));
}

TEST_CASE("a lease pod's order is told from what its sidecars and runtime add") {
  const auto web = [](const std::string& cpu, const std::string& limit = "0") {
    return "{name: web, resources: {requests: {cpu: " + cpu + "}, limits: {cpu: " + limit + "}}}";
  };
  const std::string attester = "{name: akash-attestation-sidecar, resources: {limits: {cpu: 10m}}}";
  const std::string vm = "], runtimeClassName: kata-qemu-snp, overhead: {cpu: 1}";
  const auto [situation, metadata, spec, millis] =
      GENERATE_REF(table<std::string, std::string, std::string, int>({
          {"ordinary", "uid: u", web("4") + "]", 4000},
          {"a mesh's proxy", "uid: u", asks("1") + "," + web("4") + "]", 4000},
          {"attested", "uid: u", web("3900m") + "," + attester + vm, 4000},
          {"and overcommitted", "uid: u", web("1990m", "3900m") + "," + attester + vm, 2000},
          {"and tiny", "uid: u", web("10m") + "," + attester + vm, 100},
          {"reviewed before its sidecar is added", "name: n", web("3900m") + vm, 4000},
          {"not attested", "uid: u", web("4") + vm, 4000},
          {"nor going to be", "annotations: {akash.network/attestation-disabled: t}", web("4") + vm,
           4000},
      }));
  INFO(situation);
  const Pod pod = pod_of("{metadata: {labels: {akash.network/manifest-service: web}, " + metadata +
                         "}, spec: {containers: [" + spec + "}}");
  CHECK(pod.as_ordered().cpu_millis == millis);
}

TEST_CASE("passthrough cards are leased only where a label says so") {
  const auto node = [](const std::string& labels) {
    return read_node(text::parse_yaml("{metadata: {name: n, labels: {" + labels +
                                      "}}, status: {allocatable: {nvidia.com/gpu: 2, "
                                      "nvidia.com/pgpu: 6}}}"));
  };
  CHECK(node("").allocatable.gpus == 2);
  CHECK(node("").passthrough_gpus == 6);
  CHECK(node("bidgate/lease-pgpu: 'true'").allocatable.gpus == 8);
}

TEST_CASE("only a pod that holds or wants room is kept") {
  const auto event = [](const std::string& metadata, const std::string& rest) {
    return seen(Kind::Pods, "{metadata: {name: p" + metadata + "}, " + rest + "}").event;
  };
  const auto gone = [](const cluster::Event& it) {
    return std::holds_alternative<cluster::PodGone>(it);
  };
  const std::string deleted = ", deletionTimestamp: now";
  CHECK(gone(event("", "spec: {nodeName: n}, status: {phase: Failed}")));
  CHECK(gone(event("", "spec: {nodeName: n}, status: {phase: Succeeded}")));
  CHECK(gone(event(deleted, "spec: {}")));

  const Pod terminating = std::get<cluster::PodSeen>(event(deleted, "spec: {nodeName: n}")).pod;
  CHECK((terminating.node == "n" && !terminating.starting));
  CHECK(terminating.namespace_name == "default");
  const std::string ready = "status: {conditions: [{type: Ready, status: 'True'}]}";
  CHECK_FALSE(std::get<cluster::PodSeen>(event("", ready)).pod.starting);
}

TEST_CASE("a node's exclusion") {
  const auto exclusion = [](const std::string& label, const std::string& spec,
                            const std::string& ready) {
    return name_of(
        read_node(text::parse_yaml("{metadata: {name: n, labels: {" + label + "}}, spec: {" + spec +
                                   "}, status: {conditions: [" + ready + "]}}"))
            .exclusion);
  };
  const std::string akash = "akash.network: 'true'";
  const std::string ready = "{type: DiskPressure, status: 'False'}, {type: Ready, status: 'True'}";
  CHECK(exclusion(akash, "", ready).empty());
  CHECK(exclusion(akash, "taints: [{effect: PreferNoSchedule}]", ready).empty());
  CHECK(exclusion(akash, "taints: [{effect: NoSchedule}]", ready) == "tainted");
  CHECK(exclusion(akash, "taints: [{effect: NoExecute}]", ready) == "tainted");
  CHECK(exclusion("", "unschedulable: true", ready) == "cordoned");
  CHECK(exclusion("", "", ready) == "not_akash");
  CHECK(exclusion(akash, "", "{type: Ready, status: Unknown}") == "not_ready");
  CHECK(exclusion(akash, "", "") == "not_ready");
}

TEST_CASE("a node's room is its allocatable, capped") {
  const Node node = read_node(
      text::parse_yaml("{metadata: {name: n}, status: {capacity: {cpu: 8, nvidia.com/gpu: 8},"
                       " allocatable: {cpu: 7900m, memory: 7Ei, amd.com/gpu: 2, pods: 110}}}"));
  CHECK(node.allocatable == Resources{7900, kMaxAmount, 0, 2, 110});
}

TEST_CASE("a namespace is a lease if it has an owner") {
  const Reading lease = seen(Kind::Namespaces, R"(
metadata:
  name: x
  creationTimestamp: 1970-01-02T00:00:01Z
  deletionTimestamp: 1970-01-03T00:00:00Z
  labels: {akash.network/lease.id.owner: akash1a})");
  CHECK(std::get<cluster::LeaseSeen>(lease.event).lease ==
        Lease{"x", "akash1a", Time(std::chrono::seconds(86'401)), true});
  CHECK(std::holds_alternative<cluster::LeaseGone>(
      seen(Kind::Namespaces, "metadata: {name: x, labels: {akash.network: 'true'}}").event));
}

TEST_CASE("a lease has a number only if its labels give all of one") {
  const auto number = [](const std::string& dseq, const std::string& gseq) {
    const std::string labels = "akash.network/lease.id.owner: a, akash.network/lease.id.dseq: '" +
                               dseq + "', akash.network/lease.id.gseq: '" + gseq +
                               "', akash.network/lease.id.oseq: '3'";
    const Reading read = seen(Kind::Namespaces, "metadata: {name: x, labels: {" + labels + "}}");
    return std::get<cluster::LeaseSeen>(read.event).lease.number;
  };
  CHECK(number("18446744073709551615", "2") == OrderNumber{UINT64_MAX, 2, 3});
  for (const char* dseq : {"", "-1", "1x", "18446744073709551616"}) {
    CHECK(number(dseq, "2") == OrderNumber{});
  }
  for (const char* gseq : {"0", "4294967297"}) CHECK(number("1", gseq) == OrderNumber{});
}

TEST_CASE("an object that cannot be read excludes its node") {
  const Reading pod = seen(
      Kind::Pods, "{metadata: {name: p}, spec: {nodeName: n, containers: [" + asks("-1") + "]}}");
  CHECK(std::get<cluster::PodSeen>(pod.event).pod.unreadable);
  CHECK(std::get<cluster::PodSeen>(pod.event).pod.node == "n");
  CHECK_THAT(pod.warning, ContainsSubstring("spec.containers[0].resources.requests.cpu"));

  const Reading node = seen(Kind::Nodes, "{metadata: {name: n}, status: {allocatable: []}}");
  CHECK(std::get<cluster::NodeSeen>(node.event).node.exclusion == Exclusion::Unreadable);

  CHECK_THROWS_WITH(seen(Kind::Pods, "{metadata: {name: p}, spec: 7}"), ContainsSubstring("spec"));
  CHECK_THROWS_WITH(seen(Kind::Nodes, "{metadata: {}}"), ContainsSubstring("metadata.name"));
}

}  // namespace
}  // namespace bidgate::kube
