#include "bidgate/setup/doctor.h"

#include <algorithm>

#include "bidgate/setup/hook_script.h"
#include "support/catch.h"

namespace bidgate::setup {
namespace {

Finding finding_of(const Facts& facts, std::string_view check) {
  const std::vector<Finding> findings = diagnose(facts);
  const auto found = std::ranges::find(findings, check, &Finding::check);
  REQUIRE(found != findings.end());
  return *found;
}

Facts installed() {
  Facts facts{.image = "bidgate:1"};
  facts.stage = Stage::InCluster;
  facts.chart = ChartFacts{"http://bidgate.akash-services:8480", "10.96.0.9", {{"app", "bidgate"}}};
  facts.token = std::string("token");
  facts.provider = ProviderFacts{.pod_labels = {{"app", "provider"}}};
  facts.copies = Copies{PodFacts{.name = "bidgate-0", .ready = true}};
  return facts;
}

TEST_CASE("no check passes on what was not seen") {
  const std::vector<Finding> findings = diagnose({.why_no_cluster = "no cluster"});
  CHECK(findings.size() > 15);
  for (const Finding& finding : findings) {
    CHECK(finding.verdict == Verdict::Unknown);
    CHECK(finding.message == "not checked: no cluster");
  }
}

TEST_CASE("any name of the Service will do for the hook") {
  const auto [url, verdict] = GENERATE(table<std::string, Verdict>({
      {"http://bidgate:8480", Verdict::Ok},
      {"bidgate.akash-services.svc:8480", Verdict::Ok},
      {"http://bidgate.akash-services.svc.cluster.local:8480/v1/bid", Verdict::Ok},
      {"http://10.96.0.9:8480/", Verdict::Ok},
      {"http://bidgate.akash-services", Verdict::Fail},
      {"http://bidgate.akash-services-old:8480", Verdict::Fail},
      {"http://127.0.0.1:8480", Verdict::Fail},
      {"", Verdict::Fail},
  }));
  Facts facts = installed();
  facts.provider = ProviderFacts{write_hook({url, "token"})};
  CHECK(finding_of(facts, "hook").verdict == verdict);
}

TEST_CASE("a NetworkPolicy is read as Kubernetes reads it") {
  const auto [rules, verdict] = GENERATE(table<std::string, Verdict>({
      {"policyTypes: [Ingress]", Verdict::Fail},
      {"policyTypes: [Ingress], podSelector: {matchLabels: {app: other}}", Verdict::Ok},
      {"policyTypes: [Ingress], ingress: [{}]", Verdict::Ok},
      {"policyTypes: [Ingress], ingress: [{ports: [{port: api}]}]", Verdict::Ok},
      {"policyTypes: [Ingress], ingress: [{ports: [{port: 8000, endPort: 9000}]}]", Verdict::Ok},
      {"policyTypes: [Ingress], ingress: [{ports: [{port: 8443}]}]", Verdict::Fail},
      {"policyTypes: [Ingress], ingress: [{ports: [{port: 8480, protocol: UDP}]}]", Verdict::Fail},
      {"policyTypes: [Ingress], ingress: [{from: [{podSelector: {}}]}]", Verdict::Ok},
      {"policyTypes: [Ingress], ingress: [{from: [{ipBlock: {cidr: 10.0.0.0/8}}]}]",
       Verdict::Unknown},
      {"policyTypes: [Ingress], ingress: [{from: [{namespaceSelector: {matchLabels: {a: b}}}]}]",
       Verdict::Fail},
      {"policyTypes: [Egress]", Verdict::Fail},
      {"policyTypes: [Egress], egress: [{to: [{podSelector: {matchExpressions: "
       "[{key: app, operator: NotIn, values: [provider]}, {key: app, operator: Exists}]}}]}]",
       Verdict::Ok},
      {"policyTypes: [Egress], egress: [{to: [{podSelector: {matchExpressions: "
       "[{key: app, operator: DoesNotExist}]}}]}]",
       Verdict::Fail},
  }));
  const text::Value policy = text::parse_yaml("{metadata: {name: mine}, spec: {" + rules + "}}");
  Facts facts = installed();
  facts.network = NetworkFacts{{policy}, {policy}};
  INFO(rules);
  CHECK(finding_of(facts, "network_policy").verdict == verdict);
}

TEST_CASE("a provider's attribute must be exact, and true") {
  const std::string model = "capabilities/gpu/vendor/amd/model/";
  const auto [key, value, verdict] = GENERATE(table<std::string, std::string, Verdict>({
      {"mi210", "true", Verdict::Warn},
      {"mi210/ram/64Gi", "true", Verdict::Warn},
      {"mi210", "false", Verdict::Fail},
      {"MI210", "true", Verdict::Fail},
      {"*", "true", Verdict::Fail},
  }));
  Facts facts = installed();
  facts.nodes = std::vector<NodeFacts>{{{.hardware = {{{{"amd", "mi210", "64Gi"}, 1}}}}}};
  facts.provider = ProviderFacts{.attributes = {{model + key, value}}};
  CHECK(finding_of(facts, "gpu_attributes").verdict == verdict);
}

TEST_CASE("a pod that cannot run is a failure unless the standby stands in") {
  Facts facts = installed();
  const PodFacts waiting{.name = "bidgate-0",
                         .cause = "1 node(s) had volume node affinity conflict"};
  facts.copies = Copies{waiting, PodFacts{.ready = true}};
  CHECK(finding_of(facts, "pod").verdict == Verdict::Fail);
  facts.copies = Copies{waiting, PodFacts{.labels = {{"bidgate/serving", "true"}}, .ready = true}};
  CHECK(finding_of(facts, "pod").verdict == Verdict::Warn);
}

TEST_CASE("only a pod that never had a volume is told to do without one") {
  const auto [node, cause, cure] = GENERATE(table<std::string, std::string, std::string>({
      {"", "pod has unbound immediate PersistentVolumeClaims", "journal.persistent=false"},
      {"", "1 node(s) had volume node affinity conflict", "kubectl get nodes"},
      {"", "1 node(s) didn't match PersistentVolume's node affinity", "kubectl get nodes"},
      {"lost", "", "kubectl describe node lost"},
  }));
  Facts facts = installed();
  facts.nodes = std::vector<NodeFacts>{{{.name = "lost", .exclusion = Exclusion::NotReady}}};
  facts.copies = Copies{PodFacts{.name = "bidgate-0", .node = node, .cause = cause}};
  CHECK_THAT(finding_of(facts, "pod").cure.at(0), ContainsSubstring(cure));
}

TEST_CASE("the only pod slot is for the main copy, whose claim is not at fault") {
  Facts facts = installed();
  facts.nodes = std::vector<NodeFacts>(1);
  facts.free_pod_slots = 0;
  facts.chart = ChartFacts{.url = "http://bidgate", .mounts_claim = true};
  facts.volume = VolumeFacts{"Pending", "local", true};
  facts.copies = Copies{PodFacts{.waiting = "Unschedulable", .cause = "1 Too many pods"},
                        PodFacts{.ready = true, .node = "full"}};
  CHECK_THAT(finding_of(facts, "room").cure.at(0), ContainsSubstring("standby.enabled=false"));
  CHECK(finding_of(facts, "volume").verdict == Verdict::Unknown);
}

TEST_CASE("the command to install has what doctor was told and has seen") {
  Facts facts{.releases = {.bidgate = {"gate", "bidgate"}},
              .image = "registry:5000/bidgate:2",
              .image_is_charts = false};
  facts.stage = Stage::NotInstalled;
  facts.free_pod_slots = 1;
  CHECK_THAT(finding_of(facts, "installed").cure.at(0),
             ContainsSubstring("--create-namespace --set-string image.repository=registry:5000/"
                               "bidgate,image.tag=2 --set standby.enabled=false"));
  facts.copies = Copies{.other_release = "gate"};
  CHECK_THAT(finding_of(facts, "installed").message, ContainsSubstring("--release gate"));
  CHECK(finding_of(facts, "installed").cure.empty());
}

TEST_CASE("an image is missing only from a node that lists all of its own") {
  Facts facts = installed();
  facts.nodes = std::vector<NodeFacts>{{.images_listed = 50}};
  CHECK(finding_of(facts, "image").verdict == Verdict::Unknown);
  facts.nodes = std::vector<NodeFacts>{{.runs_k3s = true, .images_listed = 49}};
  CHECK_THAT(finding_of(facts, "image").cure.at(1), ContainsSubstring("sudo k3s ctr"));
  facts.nodes = std::vector<NodeFacts>{{.images_listed = 1, .images = {"localhost/bidgate:1"}}};
  CHECK_THAT(finding_of(facts, "image").cure.at(0),
             ContainsSubstring("image.repository=localhost/bidgate"));
}

}  // namespace
}  // namespace bidgate::setup
