// All that `bidgate doctor` reads from a cluster.

#include <fmt/core.h>

#include <algorithm>

#include "bidgate/kube/snapshot.h"
#include "bidgate/setup/values_file.h"
#include "bidgate/text/base64.h"
#include "bidgate/text/file.h"
#include "bidgate/text/strings.h"
#include "objects.h"
#include "rights.h"

namespace bidgate::setup {
namespace {

using text::Field;

std::string selecting(const std::string& path, const std::string& labels) {
  return path + "?labelSelector=" + net::percent_encode(labels);
}

// `pods_on` may be dear, so it is asked about as few nodes as will do.
std::int64_t count_free_slots(const std::vector<NodeFacts>& nodes, const auto& pods_on) {
  std::int64_t slots = 0;
  for (auto each = nodes.begin(); each != nodes.end() && slots < kCopies; ++each) {
    const Node& node = each->node;
    if (node.exclusion != Exclusion::None) continue;
    slots += std::max<std::int64_t>(node.allocatable.pods - pods_on(node.name), 0);
  }
  return slots;
}

class Reader {
 public:
  Reader(Kubernetes& cluster, Facts& facts)
      : cluster_(cluster),
        facts_(facts),
        bidgate_(facts.releases.bidgate),
        provider_(facts.releases.provider),
        name_(facts.releases.bidgate_name()) {}

  void read() {
    facts_.copies.see([&] { return copies(); });
    url_.see([&] { return read_service_url(cluster_, facts_.releases); });
    facts_.stage.see([&] { return stage(); });
    facts_.why_no_cluster = facts_.stage.why_not();
    if (facts_.is_at(Stage::InCluster)) read_installation();
    facts_.nodes.see([&] { return nodes(); });
    facts_.free_pod_slots.see([&] {
      return count_free_slots(*facts_.nodes,
                              [&](const std::string& node) { return pods_on(node); });
    });
    facts_.volume.see([&] { return volume(); });
    facts_.provider.see([&] { return provider(); });
    facts_.provider_pod.see([&] { return provider_pod(); });
    facts_.registration.see([&] { return registration(); });
    if (facts_.nodes.known() && facts_.nodes->size() > kMostUnsampledNodes) {
      facts_.scheduler.see([&] { return scheduler(); });
    }
  }

 private:
  void read_installation() {
    facts_.chart.see([&] { return chart(); });
    facts_.token.see([&] { return read_token(cluster_, facts_.releases); });
    facts_.network.see([&] { return network(); });
    facts_.right_registration.see([&] { return right_registration(); });
    if (facts_.copies.known() && facts_.copies->main) {
      facts_.image = facts_.copies->main->image;
      // Inside the pod, only the name of its objects was known.
      const StringMap& labels = facts_.copies->main->labels;
      const auto instance = labels.find("app.kubernetes.io/instance");
      if (instance != labels.end()) bidgate_.name = instance->second;
    }
    if (facts_.chart.known()) read_running_config();
    facts_.has_lease.see([&] { return !own("coordination.k8s.io/v1", "leases").is_null(); });
    if (!facts_.health.known() && facts_.health.why_not().empty())
      facts_.health.see([&] { return health(); });
  }

  // It says what runs, whatever file the admin holds.
  void read_running_config() {
    facts_.config = {};
    facts_.config.see([&] { return config::parse_config(facts_.chart->config_yaml, "/"); });
    facts_.config_error = facts_.config.why_not();
  }

  text::Value own(std::string_view version, std::string_view plural,
                  const std::string& suffix = "") {
    return cluster_.get(path_of(version, plural, bidgate_.name_space, name_ + suffix));
  }

  Copies copies() {
    Copies found;
    cluster_.list(selecting(path_of("v1", "pods", bidgate_.name_space),
                            "app.kubernetes.io/name in (bidgate,bidgate-standby)"),
                  [&](const Field& object) {
                    PodFacts pod = pod_facts(object);
                    // A Deployment cuts its pods' names short, so those do not tell.
                    const std::string account = object["spec"]["serviceAccountName"].string_or("");
                    if (pod.name == name_ + "-0") {
                      found.main = std::move(pod);
                    } else if (account != name_ + "-standby") {
                      found.other_release = pod.labels["app.kubernetes.io/instance"];
                    } else if (!(found.standby && found.standby->ready)) {
                      found.standby = std::move(pod);
                    }
                  });
    return found;
  }

  Stage stage() {
    // The daemon may read pods, and nothing else here.
    const bool installed = url_.known()
                               ? url_->has_value() || !own("apps/v1", "statefulsets").is_null()
                               : facts_.copies->main || facts_.copies->standby;
    if (installed) return Stage::InCluster;
    return facts_.health.known() ? Stage::OnHost : Stage::NotInstalled;
  }

  ChartFacts chart() {
    const std::string url = url_->value_or("");
    const text::Value service = own("v1", "services");
    const text::Value workload = own("apps/v1", "statefulsets");
    const text::Value config = own("v1", "configmaps");
    if (config.is_null()) throw InputError("there is no ConfigMap " + name_);
    const Field pod = Field(workload)["spec"]["template"];
    Seen<std::vector<HelmRecord>> records;
    records.see([&] { return read_records(cluster_, bidgate_); });
    const auto is_claim = [](const Field& volume) { return !!volume["persistentVolumeClaim"]; };
    return {url,
            Field(service)["spec"]["clusterIP"].string_or(""),
            labels_of(pod),
            records.known() && !records->empty() && records->front().applied_server_side(),
            std::ranges::any_of(pod["spec"]["volumes"].items(), is_claim),
            Field(config)["metadata"]["annotations"]["bidgate/file-mode"].string_or(""),
            Field(config)["data"]["bidgate.yaml"].string_or("")};
  }

  HealthFacts health() {
    const PodFacts* pod = facts_.copies->serving();
    if (pod == nullptr || pod->api_port.empty())
      throw InputError("no pod of bidgate's is there to ask");
    const std::string target = fmt::format(
        "{}:{}/proxy/health", path_of("v1", "pods", bidgate_.name_space, pod->name), pod->api_port);
    // The NetworkPolicy may drop it, which shows only as silence.
    const net::Fetched answer =
        cluster_.fetch({.url = {.target = target}, .timeout = std::chrono::seconds(3)});
    return text::read_in("through the API server", [&] { return read_health(answer); });
  }

  std::vector<NodeFacts> nodes() {
    std::vector<NodeFacts> found;
    cluster_.list(path_of("v1", "nodes"),
                  [&](const Field& node) { found.push_back(node_facts(node, facts_.image)); });
    return found;
  }

  std::int64_t pods_on(const std::string& node) {
    // The API server's cache has an index for this, and names alone leave tenants' env there.
    const text::Value list =
        cluster_.get(path_of("v1", "pods") + "?resourceVersion=0&fieldSelector=" +
                         net::percent_encode(
                             "status.phase!=Succeeded,status.phase!=Failed,spec.nodeName=" + node),
                     "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1");
    return std::ssize(Field(list)["items"].value().items);
  }

  // The class is chosen as the chart chooses it.
  VolumeFacts volume() {
    VolumeFacts found;
    const text::Value claim = own("v1", "persistentvolumeclaims");
    Strings classes;
    cluster_.list(path_of("storage.k8s.io/v1", "storageclasses"), [&](const Field& each) {
      classes.push_back(each["metadata"]["name"].string());
      const Field is_default =
          each["metadata"]["annotations"]["storageclass.kubernetes.io/is-default-class"];
      if (is_default.string_or("") == "true") found.storage_class = classes.back();
    });
    if (!claim.is_null()) {
      found.claim_phase = Field(claim)["status"]["phase"].string_or("");
      found.storage_class = Field(claim)["spec"]["storageClassName"].string_or("");
    } else if (found.storage_class.empty()) {
      const text::Value home =
          cluster_.get(path_of("v1", "persistentvolumeclaims", provider_.name_space,
                               fmt::format("home-{}-0", facts_.releases.provider_name())));
      found.storage_class = Field(home)["spec"]["storageClassName"].string_or("");
    }
    found.class_exists = std::ranges::count(classes, found.storage_class) > 0;
    return found;
  }

  ProviderFacts provider() {
    const ProviderObjects objects = read_provider(cluster_, facts_.releases);
    Seen<HelmRecord> record;
    record.see([&] {
      const std::vector<HelmRecord> records = read_records(cluster_, provider_);
      return records.empty() ? throw InputError("Helm has no record of the provider")
                             : records.back();
    });
    ProviderFacts found = provider_facts(objects, record.known() ? &*record : nullptr);
    found.reused_value.see([&] { return record->value(kScriptKey); });
    return found;
  }

  std::optional<PodFacts> provider_pod() {
    std::optional<PodFacts> found;
    cluster_.list(selecting(path_of("v1", "pods", provider_.name_space),
                            "app.kubernetes.io/instance=" + provider_.name),
                  [&](const Field& pod) {
                    if (!found || !found->ready) found = pod_facts(pod);
                  });
    return found;
  }

  NetworkFacts network() {
    const auto policies = [&](const Release& release) {
      std::vector<text::Value> found;
      cluster_.list(path_of("networking.k8s.io/v1", "networkpolicies", release.name_space),
                    [&](const Field& policy) { found.push_back(policy.value()); });
      return found;
    };
    const auto labels = [&](const Release& release) {
      const text::Value name_space =
          cluster_.get(path_of("v1", "namespaces", "", release.name_space));
      return labels_of(Field(name_space));
    };
    return {policies(bidgate_), policies(provider_), labels(bidgate_), labels(provider_)};
  }

  std::optional<Registration> registration() {
    const text::Value found = cluster_.get(
        path_of("admissionregistration.k8s.io/v1", "mutatingwebhookconfigurations", "", name_));
    return found.is_null() ? std::nullopt : std::optional(registration_of(Field(found)));
  }

  std::optional<Registration> right_registration() {
    const text::Value secret = own("v1", "secrets", "-webhook");
    if (secret.is_null()) return std::nullopt;
    const auto file = [&](std::string_view key) {
      return text::base64_decode(Field(secret)["data"][key].string_or(""));
    };
    return Registration{"Ignore", file("ca.crt"),
                        fmt::format("/mutate/{}", text::trim(file("secret")))};
  }

  SchedulerFacts scheduler() {
    text::Value spec;
    cluster_.list(selecting(path_of("v1", "pods", "kube-system"), "component=kube-scheduler"),
                  [&](const Field& pod) { spec = pod["spec"].value(); });
    if (spec.is_null()) throw InputError("the scheduler is no pod, so its config cannot be seen");
    const Field container = Field(spec)["containers"].items().at(0);
    const auto names_config = [](const Field& word) {
      return word.string().find("--config") != std::string::npos;
    };
    if (std::ranges::none_of(container["command"].items(), names_config) &&
        std::ranges::none_of(container["args"].items(), names_config)) {
      return {};
    }
    for (const Field& volume : Field(spec)["volumes"].items()) {
      if (!volume["configMap"]) continue;
      const std::string name = volume["configMap"]["name"].string();
      const text::Value files = cluster_.get(path_of("v1", "configmaps", "kube-system", name));
      for (const Field& file : Field(files)["data"].members()) {
        if (file.string().find("KubeSchedulerConfiguration") == std::string::npos) continue;
        return {file.parse(percentage_to_score), name};
      }
    }
    throw InputError("the scheduler's config is a file on its node, which cannot be seen");
  }

  Kubernetes& cluster_;
  Facts& facts_;
  Release& bidgate_;
  const Release& provider_;
  std::string name_;
  Seen<std::optional<std::string>> url_;
};

}  // namespace

void read_cluster(Kubernetes& cluster, Facts& facts) {
  Reader(cluster, facts).read();
  read_rights(cluster, facts);
}

void read_cluster(const std::string& snapshot_file, Facts& facts) {
  facts.why_no_cluster = "the cluster is only a snapshot";
  std::vector<NodeFacts> nodes;
  std::shared_ptr<cluster::PodTable> pods;
  for (const cluster::Event& event : kube::read_snapshot(snapshot_file).events) {
    if (const auto* listed = std::get_if<cluster::PodsListed>(&event)) pods = listed->table;
    if (const auto* listed = std::get_if<cluster::NodesListed>(&event)) {
      for (const Node& node : listed->nodes) nodes.push_back({node});
    }
  }
  facts.free_pod_slots = count_free_slots(nodes, [&](const std::string& node) {
    const auto load = pods->by_node().find(node);
    return load == pods->by_node().end() ? 0 : load->second.used.pods;
  });
  facts.nodes = std::move(nodes);
  if (facts.health.known()) facts.stage = Stage::OnHost;
}

}  // namespace bidgate::setup
