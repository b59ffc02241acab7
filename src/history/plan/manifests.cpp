#include "manifests.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "bidgate/text/guess.h"
#include "bidgate/text/strings.h"
#include "pod_template.h"

namespace bidgate::history {
namespace {

using text::Field;

struct Object {
  std::string kind;
  Field field;
};

// The items of a typed list, such as a PodList, have no kind of their own.
void flatten(const Field& field, std::string_view implied_kind, std::vector<Object>& objects) {
  if (!field.value().is_map() || (!field["kind"] && implied_kind.empty())) {
    field.fail("is neither an SDL nor a Kubernetes manifest, which has a `kind`");
  }
  std::string kind = field["kind"].string_or(implied_kind);
  if (!kind.ends_with("List") || !field["items"]) {
    objects.push_back({std::move(kind), field});
    return;
  }
  kind.resize(kind.size() - 4);
  for (const Field& item : field["items"].items()) flatten(item, kind, objects);
}

std::string identity(std::string_view kind, const Field& named, const Field& metadata) {
  return fmt::format("{}/{}/{}", kind, metadata["namespace"].string_or(""),
                     named["name"].string_or(""));
}

std::int64_t count_in(const Field& field) {
  return field ? field.integer(0, kMaxReplicas) : 1;
}

struct Pods {
  Field pod;
  std::int64_t count = 1;
};

Pods pods_of_job(const Field& spec, const Field& status) {
  std::int64_t count = count_in(spec["parallelism"]);
  if (spec["completions"]) count = std::min(count, count_in(spec["completions"]));
  const bool failed = std::ranges::any_of(status["conditions"].items(), [](const Field& condition) {
    return condition["type"].string_or("") == "Failed" &&
           condition["status"].string_or("") == "True";
  });
  return {spec["template"], failed || status["completionTime"] ? 0 : count};
}

std::optional<Pods> pods_of(const Object& object) {
  const std::string& kind = object.kind;
  const Field spec = object.field["spec"];
  const Field status = object.field["status"];
  if (kind == "Pod") {
    const std::string phase = status["phase"].string_or("");
    return Pods{object.field, phase == "Succeeded" || phase == "Failed" ? 0 : 1};
  }
  if (kind == "Deployment" || kind == "StatefulSet" || kind == "ReplicaSet" ||
      kind == "ReplicationController" || kind == "DaemonSet") {
    return Pods{spec["template"], count_in(spec["replicas"])};
  }
  if (kind == "Job") return pods_of_job(spec, status);
  if (kind == "CronJob") return pods_of_job(spec["jobTemplate"]["spec"], status);
  return std::nullopt;
}

void leave_out(const Object& object, Needs& needs) {
  constexpr std::array<std::string_view, 8> kKinds{
      "Pod",       "Deployment", "StatefulSet", "ReplicaSet", "ReplicationController",
      "DaemonSet", "Job",        "CronJob"};
  const text::Value* spec = object.field.value().find("spec");
  if (spec == nullptr ||
      (spec->find("template") == nullptr && spec->find("containers") == nullptr &&
       spec->find("jobTemplate") == nullptr)) {
    return;
  }
  // Another program's kind has a group of its own, with a domain in it.
  const std::string version = object.field["apiVersion"].string_or("");
  if (version.find('.') == std::string::npos || version.find('/') == std::string::npos) {
    object.field["kind"].fail(text::in_quotes(object.kind) +
                              " is unknown: " + text::hint(object.kind, kKinds));
  }
  needs.note(fmt::format("Objects of kind {} are left out.", text::in_quotes(object.kind)));
}

void add_object(const std::string& file, const Object& object, std::int64_t fewest, Needs& needs) {
  const std::optional<Pods> pods = pods_of(object);
  if (!pods) return leave_out(object, needs);
  const std::int64_t count = std::max(pods->count, fewest);
  if (count == 0) return;
  Service service = read_pod_template(pods->pod, needs);
  if (object.kind == "DaemonSet") {
    needs.on_every_node += replica_request(service, {});
    if (!needs.on_every_node.fits_in(Resources{1, 1, 1, 1, 1} * kMaxAmount)) {
      object.field.fail("the DaemonSets ask for more than any node has");
    }
    return;
  }
  service.count = count;
  needs.workloads.push_back(
      {fmt::format("{}: {} {}", file, object.kind, object.field["metadata"]["name"].string_or("")),
       std::move(service)});
}

}  // namespace

void add_manifests(const std::string& file, const std::vector<Field>& documents, Needs& needs) {
  std::vector<Object> objects;
  for (const Field& document : documents) flatten(document, "", objects);

  // `kubectl get all` lists a Deployment, its ReplicaSet and their pods, which count once.
  std::set<std::string> controllers;
  std::map<std::string, std::int64_t> fewest_replicas;
  for (const Object& object : objects) {
    const Field metadata = object.field["metadata"];
    if (object.kind != "Pod" && pods_of(object)) {
      controllers.insert(identity(object.kind, metadata, metadata));
    } else if (object.kind == "HorizontalPodAutoscaler") {
      const Field spec = object.field["spec"];
      const Field target = spec["scaleTargetRef"];
      fewest_replicas[identity(target["kind"].string_or(""), target, metadata)] =
          count_in(spec["minReplicas"]);
      needs.note("What an autoscaler may add beyond its minReplicas is not planned.");
    }
  }
  for (const Object& object : objects) {
    const Field metadata = object.field["metadata"];
    if (std::ranges::none_of(metadata["ownerReferences"].items(), [&](const Field& owner) {
          return controllers.contains(identity(owner["kind"].string_or(""), owner, metadata));
        })) {
      const auto fewest = fewest_replicas.find(identity(object.kind, metadata, metadata));
      add_object(file, object, fewest == fewest_replicas.end() ? 0 : fewest->second, needs);
    }
  }
}

}  // namespace bidgate::history
