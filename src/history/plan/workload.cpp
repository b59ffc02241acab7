#include "bidgate/history/workload.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "bidgate/akash/sdl.h"
#include "bidgate/kube/objects.h"
#include "bidgate/text/field.h"
#include "bidgate/text/guess.h"
#include "bidgate/text/strings.h"

namespace bidgate::history {
namespace {

using text::Field;

// Room for `kubectl get` of some ten thousand pods.
constexpr text::ParseLimits kLimits{.max_bytes = std::size_t{128} << 20,
                                    .max_values = 4'000'000,
                                    .max_expanded_bytes = std::size_t{128} << 20};

struct Object {
  std::string kind;
  Field field;
};

void add_sdl(const std::string& file, const text::Value& document, const Overcommit& overcommit,
             Needs& needs) {
  for (const akash::SdlGroup& group : akash::read_sdl(document).groups) {
    const Order order = policy::order_for_hook(group.draft, overcommit);
    for (std::size_t at = 0; at < order.services.size(); ++at) {
      needs.workloads.push_back(
          {fmt::format("{}: service {}", file, group.draft.entries[at].services.front()),
           order.services[at]});
    }
  }
}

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
  return {spec["template"], status["completionTime"] ? 0 : count};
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

Service service_like(const Pod& pod, std::int64_t count) {
  Service service{
      pod.request.cpu_millis, pod.request.memory_bytes, {}, pod.request.gpus, {}, count};
  service.volumes.push_back({std::string(kEphemeralClass), pod.request.ephemeral_storage_bytes});
  for (const std::string& name : pod.needs.storage_classes) service.volumes.push_back({name, 0});
  for (const InstalledCards& cards : pod.needs.cards) service.cards.push_back(cards.card);
  return service;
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

void add_object(const std::string& file, const Object& object, Needs& needs) {
  const std::optional<Pods> pods = pods_of(object);
  if (!pods) return leave_out(object, needs);
  const Field spec = pods->pod["spec"];
  if (spec["containers"].items().empty()) spec["containers"].fail("is missing");
  const Pod pod = kube::read_pod(pods->pod.value());
  if (spec["affinity"] || spec["nodeSelector"] || spec["topologySpreadConstraints"]) {
    needs.note("Of selectors, affinity and spreading, only Akash's GPU and storage labels count.");
  }
  if (pods->count > 0 && pod.request.cpu_millis == 0 && pod.request.memory_bytes == 0) {
    needs.note("Some pods request no CPU and no memory, so they take none.");
  }
  if (object.kind == "DaemonSet") {
    needs.on_every_node += pod.request;
    if (!needs.on_every_node.fits_in(Resources{1, 1, 1, 1, 1} * kMaxAmount)) {
      object.field.fail("the DaemonSets ask for more than any node has");
    }
  } else if (pods->count > 0) {
    needs.workloads.push_back({fmt::format("{}: {} {}", file, object.kind,
                                           object.field["metadata"]["name"].string_or("")),
                               service_like(pod, pods->count)});
  }
}

}  // namespace

void Needs::note(std::string text) {
  if (std::ranges::find(notes, text) == notes.end()) notes.push_back(std::move(text));
}

void read_needs(const std::string& file, std::string_view yaml, const Overcommit& overcommit,
                Needs& needs) {
  const std::vector<text::Value> documents = text::parse_yaml_documents(yaml, kLimits);
  if (documents.empty()) throw InputError("is empty");
  std::vector<Object> objects;
  for (const text::Value& document : documents) {
    if (akash::looks_like_sdl(document)) {
      add_sdl(file, document, overcommit, needs);
    } else {
      flatten(Field(document), "", objects);
    }
  }

  // `kubectl get all` lists a Deployment, its ReplicaSet and their pods, which count once.
  std::set<std::string> controllers;
  for (const Object& object : objects) {
    const Field metadata = object.field["metadata"];
    if (object.kind != "Pod" && pods_of(object)) {
      controllers.insert(identity(object.kind, metadata, metadata));
    }
  }
  for (const Object& object : objects) {
    const Field metadata = object.field["metadata"];
    if (std::ranges::none_of(metadata["ownerReferences"].items(), [&](const Field& owner) {
          return controllers.contains(identity(owner["kind"].string_or(""), owner, metadata));
        })) {
      add_object(file, object, needs);
    }
  }
}

}  // namespace bidgate::history
