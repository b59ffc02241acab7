// Which nodes a pod may go on, and the devices that it takes there.

#include <string>

#include "bidgate/kube/admission.h"
#include "bidgate/kube/objects.h"
#include "bidgate/model/checksum.h"
#include "support/catch.h"

namespace bidgate::kube {
namespace {

const std::string kWhenScheduling = R"("requiredDuringSchedulingIgnoredDuringExecution")";

std::string node_affinity(const std::string& terms) {
  return R"("affinity": {"nodeAffinity": {)" + kWhenScheduling + R"(: {"nodeSelectorTerms": [)" +
         terms + "]}}}";
}

std::string term(const std::string& key, const std::string& how, const std::string& values) {
  return std::string(key == "metadata.name" ? R"({"matchFields")" : R"({"matchExpressions")") +
         R"(: [{"key": ")" + key + R"(", "operator": ")" + how + R"(", "values": [)" + values +
         "]}]}";
}

std::string anti_affinity(const std::string& more) {
  return R"("affinity": {"podAntiAffinity": {)" + kWhenScheduling +
         R"(: [{"topologyKey": "zone", )" + more + "}]}}";
}

Constraints reviewed(const std::string& spec) {
  const Review review = read_review(R"({"request": {"uid": "1", "namespace": "lease", "object": {
      "metadata": {"labels": {"akash.network/namespace": "lease"}}, "spec": {)" +
                                    spec + "}}}}");
  REQUIRE(review.problem.empty());
  return review.pod.value().constraints.value();
}

TEST_CASE("a new pod's selectors and affinity select the nodes that the scheduler's would") {
  const Node node = read_node(text::parse_yaml(R"(
      metadata: {name: n1, labels: {kubernetes.io/hostname: n1, zone: west, cards: "8"}})"));
  const std::string east = term("zone", "In", R"("east")");
  const auto [spec, selected] = GENERATE_COPY(table<std::string, bool>({
      {"", true},
      {R"("nodeSelector": {"zone": "west", "kubernetes.io/hostname": "n1"})", true},
      {R"("nodeSelector": {"zone": "west", "disk": "ssd"})", false},
      {R"("nodeSelector": {"cards": "08"})", false},
      {node_affinity(east), false},
      {node_affinity(east + "," + term("zone", "Exists", "")), true},
      {node_affinity("{}"), false},
      {R"("nodeSelector": {"zone": "east"},)" + node_affinity(term("zone", "Exists", "")), false},
      {node_affinity(term("zone", "NotIn", R"("east", "west")")), false},
      {node_affinity(term("disk", "NotIn", R"("hdd")")), true},
      {node_affinity(term("zone", "DoesNotExist", "")), false},
      {node_affinity(term("cards", "Gt", R"("7")")), true},
      {node_affinity(term("cards", "Gt", R"("8")")), false},
      {node_affinity(term("cards", "Lt", R"("10")")), true},
      {node_affinity(term("zone", "Gt", R"("0")")), false},
      {node_affinity(term("metadata.name", "In", R"("n1")")), true},
      {node_affinity(term("metadata.name", "NotIn", R"("n1")")), false},
      // Where these would let it go is not known.
      {anti_affinity(R"("labelSelector": {}, "namespaces": ["lease"])"), true},
      {anti_affinity(R"("labelSelector": {}, "namespaces": ["other"])"), false},
      {anti_affinity(R"("labelSelector": {}, "namespaceSelector": {})"), false},
      {R"("affinity": {"podAffinity": {)" + kWhenScheduling + ": [{}]}}", false},
      {R"("topologySpreadConstraints": [{"whenUnsatisfiable": "DoNotSchedule"}])", false},
  }));
  CAPTURE(spec);
  CHECK(reviewed(spec).selects(node.name, node.labels) == selected);
}

TEST_CASE("anti-affinity narrows by service and group, and by no other label") {
  const auto kept_from = [](const std::string& selector) {
    return reviewed(anti_affinity(R"("labelSelector": )" + selector)).anti_affinity.at(0);
  };
  const std::uint32_t zone = checksum("zone");
  CHECK(kept_from(R"({"matchLabels": {"akash.network/interconnect-group": "pair0"}})") ==
        AntiAffinity{zone, 0, checksum("pair0")});
  CHECK(kept_from(term("akash.network/manifest-service", "In", R"("db")")) ==
        AntiAffinity{zone, checksum("db"), 0});
  CHECK(kept_from(R"({"matchLabels": {"app": "db"}})") == AntiAffinity{zone, 0, 0});
}

TEST_CASE("a pod is tied only if it can have no node but one") {
  const std::string n1 = term("metadata.name", "In", R"("n1")");
  const auto [spec, node] = GENERATE_COPY(table<std::string, std::string>({
      {node_affinity(n1), "n1"},
      {node_affinity(n1 + "," + term("kubernetes.io/hostname", "In", R"("n1")")), "n1"},
      {R"("nodeSelector": {"kubernetes.io/hostname": "n1"})", "n1"},
      {node_affinity(n1 + "," + term("metadata.name", "In", R"("n2")")), ""},
      {node_affinity(n1 + "," + term("zone", "Exists", "")), ""},
      {node_affinity(term("kubernetes.io/hostname", "In", R"("n1", "n2")")), ""},
      {node_affinity(term("metadata.name", "NotIn", R"("n1")")), ""},
  }));
  CAPTURE(spec);
  const Reading reading =
      read_seen(cluster::Kind::Pods,
                text::parse_json(R"({"metadata": {"name": "p"}, "spec": {)" + spec + "}}"));
  const Pod& pod = std::get<cluster::PodSeen>(reading.event).pod;
  CHECK(pod.constraints.value_or(Constraints{}).tied_to == node);
}

TEST_CASE("a pod's devices add up as its other requests do") {
  const Pod pod = read_pod(text::parse_yaml(R"(
      spec:
        initContainers:
        - {restartPolicy: Always, resources: {limits: {example.com/nic: 1}}}
        - {resources: {limits: {example.com/nic: 4, amd.com/gpu: 1}}}
        containers:
        - {resources: {limits: {example.com/nic: 2, amd.com/gpu: 2, hugepages-2Mi: 0}}}
        - {resources: {requests: {nvidia.com/gpu: 1, rdma/rdma_shared_device_ib: 3}}})"));
  CHECK(pod.extended == Extended{{"example.com/nic", 5}, {"rdma/rdma_shared_device_ib", 3}});
  CHECK(pod.request.gpus == 3);
  CHECK(pod.devices() == Devices{2, 3});
}

}  // namespace
}  // namespace bidgate::kube
