#include "bidgate/reports/workload.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <optional>
#include <set>

#include "bidgate/akash/sdl.h"
#include "bidgate/kube/objects.h"
#include "bidgate/text/guess.h"
#include "bidgate/text/packed_values.h"
#include "bidgate/text/sieve.h"
#include "bidgate/text/strings.h"
#include "daemon_sets.h"
#include "pod_template.h"

namespace bidgate::reports {
namespace {

using text::Detail;
using text::Field;

// Room for `kubectl get` of some ten thousand pods.
constexpr text::ParseLimits kLimits{.max_bytes = std::size_t{128} << 20,
                                    .max_values = 4'000'000,
                                    .max_expanded_bytes = std::size_t{128} << 20};

constexpr std::array<std::string_view, 3> kSdlSections{"services", "profiles", "deployment"};
// The lists and maps that add_manifests() looks into, besides a pod's.
constexpr std::array<std::string_view, 5> kAroundPods{"items", "template", "jobTemplate",
                                                      "ownerReferences", "scaleTargetRef"};

Detail detail_of(std::string_view key, std::size_t depth) {
  if (depth == 1 && std::ranges::count(kSdlSections, key) > 0) return Detail::Whole;
  if (key == "annotations") return Detail::Outline;  // They can be large, and change no request.
  return kube::read_pod_looks_into(key) || std::ranges::count(kAroundPods, key) > 0
             ? Detail::Entries
             : Detail::Outline;
}

// What a plan looks at in a file of YAML or JSON. A dump's tree would take eight times its text,
// so its objects are unpacked one at a time.
struct Documents {
  // Indexes in `values`. The entries that were taken out of its `items` lie just before it.
  struct Manifest {
    std::size_t first_item = 0;
    std::size_t root = 0;
  };

  explicit Documents(std::string_view text) {
    std::size_t first_item = 0;
    const auto add_document = [&](const text::Value& root) {
      if (akash::looks_like_sdl(root)) {
        sdls.push_back(values.size());
      } else {
        manifests.push_back({first_item, values.size()});
      }
      values.add(root);
      first_item = values.size();
    };
    const text::Sieve sieve{.detail_of = detail_of,
                            .sought = "containers",
                            .on_item = [&](const text::Value& item) { values.add(item); },
                            .on_document = add_document};
    // yaml-cpp reads JSON too, but keeps every token of it meanwhile, which a dump has too many of.
    const bool json_dump = text.size() > text::ParseLimits{}.max_bytes &&
                           text::trim(text::without_byte_order_mark(text)).starts_with('{');
    (json_dump ? text::sift_json : text::sift_yaml)(text, kLimits, sieve);
  }

  text::PackedValues values;
  std::vector<std::size_t> sdls;
  std::vector<Manifest> manifests;
};

struct Object {
  std::string kind;
  Field field;
};

using Visit = std::function<void(const Object&)>;

// Visits the object, or else the list's items, and returns their kind if it is a list. The items of
// a typed list, such as a PodList, have no kind of their own.
std::optional<std::string> flatten(const Field& field, std::string_view implied_kind,
                                   const Visit& visit) {
  if (!field.value().is_map() || (!field["kind"] && implied_kind.empty())) {
    field.fail("is neither an SDL nor a Kubernetes manifest, which has a `kind`");
  }
  std::string kind = field["kind"].string_or(implied_kind);
  if (!kind.ends_with("List") || !field["items"]) {
    visit({std::move(kind), field});
    return std::nullopt;
  }
  kind.resize(kind.size() - 4);
  for (const Field& item : field["items"].items()) flatten(item, kind, visit);
  return kind;
}

void for_each_object(const Documents& documents, const Visit& visit) {
  for (const auto& [first_item, root] : documents.manifests) {
    const text::Value document = documents.values.unpack(root);
    const std::optional<std::string> kind = flatten(Field(document), "", visit);
    for (std::size_t at = first_item; kind && at < root; ++at) {
      const text::Value item = documents.values.unpack(at);
      flatten(Field(document)["items"].item(at - first_item, item), *kind, visit);
    }
  }
}

std::string identity(std::string_view kind, const Field& named, const Field& metadata) {
  const std::string scope = metadata["namespace"].string_or("");
  return fmt::format("{} {}{}{}", kind, scope, scope.empty() ? "" : "/",
                     named["name"].string_or(""));
}

// A dump may have a Deployment and its pods, and not the ReplicaSet between them.
bool has_a_controller_in(const std::set<std::string>& controllers, const Field& metadata) {
  return std::ranges::any_of(metadata["ownerReferences"].items(), [&](const Field& owner) {
    const std::string kind = owner["kind"].string_or("");
    if (controllers.contains(identity(kind, owner, metadata))) return true;
    if (kind != "ReplicaSet" && kind != "Job") return false;
    const std::string its_owner =
        identity(kind == "Job" ? "CronJob" : "Deployment", owner, metadata);
    return controllers.contains(its_owner.substr(0, its_owner.rfind('-')));
  });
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

// Another program's kind has a group of its own, with a domain in it.
bool is_custom(const Object& object) {
  const std::string version = object.field["apiVersion"].string_or("");
  const std::size_t slash = version.find('/');
  return slash != std::string::npos && version.find('.') < slash;
}

bool has_containers(const Field& field) {
  if (field.value().is_list()) return std::ranges::any_of(field.items(), has_containers);
  return field.value().is_map() && (field["containers"].value().is_list() ||
                                    std::ranges::any_of(field.members(), has_containers));
}

std::optional<Pods> pods_of(const Object& object) {
  if (is_custom(object)) return std::nullopt;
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

void leave_out(const Object& object, planner::Needs& needs) {
  constexpr std::array<std::string_view, 8> kKinds{
      "Pod",       "Deployment", "StatefulSet", "ReplicaSet", "ReplicationController",
      "DaemonSet", "Job",        "CronJob"};
  if (!has_containers(object.field["spec"])) return;
  if (!is_custom(object)) {
    object.field["kind"].fail(text::in_quotes(object.kind) +
                              " is unknown: " + text::hint(object.kind, kKinds));
  }
  needs.note(fmt::format("Objects of kind {} are left out.", text::in_quotes(object.kind)));
}

// Where each kind of pod and its scope stand in the workloads. A dump has many pods of few kinds.
using KnownPods = std::map<std::pair<Service, std::string>, std::size_t>;

void add_object(const std::string& file, const Object& object, std::int64_t fewest,
                KnownPods& known, planner::Needs& needs) {
  const std::optional<Pods> pods = pods_of(object);
  if (!pods) return leave_out(object, needs);
  const std::int64_t count = std::max(pods->count, fewest);
  if (count == 0) return;
  refuse_slips(object.field["spec"], {"replicas", "parallelism"}, {});
  const Field metadata = object.field["metadata"];
  if (object.kind == "DaemonSet") {
    refuse_slips(object.field["spec"], {}, {"nodeSelector", "affinity"});
    return add_daemon_set(identity(object.kind, metadata, metadata), pods->pod, false, needs);
  }
  for (const Field& owner : metadata["ownerReferences"].items()) {
    if (object.kind != "Pod" || owner["kind"].string_or("") != "DaemonSet") continue;
    return add_daemon_set(identity("DaemonSet", owner, metadata), pods->pod, true, needs);
  }
  Service service = read_pod_template(pods->pod, needs);
  read_placement(pods->pod, service, needs);
  std::string scope =
      service.interconnect_group.empty() ? "" : "namespace " + metadata["namespace"].string_or("");
  const auto [same, is_new] = known.try_emplace({service, scope}, needs.workloads.size());
  if (!is_new) {
    needs.workloads[same->second].service.count += count;
    return;
  }
  service.count = count;
  needs.workloads.push_back(
      {fmt::format("{}: {} {}", file, object.kind, metadata["name"].string_or("")),
       std::move(service), std::move(scope)});
}

void add_manifests(const std::string& file, const Documents& documents, planner::Needs& needs) {
  // `kubectl get all` lists a Deployment, its ReplicaSet and their pods, which count once.
  std::set<std::string> controllers;
  std::map<std::string, std::int64_t> fewest_replicas;
  const auto survey = [&](const Object& object) {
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
  };
  try {
    for_each_object(documents, survey);
  } catch (const InputError&) {
    // That the file is not all manifests matters more than a fault in one of them.
    for_each_object(documents, [](const Object& /*object*/) {});
    throw;
  }

  KnownPods known;
  for_each_object(documents, [&](const Object& object) {
    const Field metadata = object.field["metadata"];
    if (has_a_controller_in(controllers, metadata)) return;
    const auto fewest = fewest_replicas.find(identity(object.kind, metadata, metadata));
    add_object(file, object, fewest == fewest_replicas.end() ? 0 : fewest->second, known, needs);
  });
}

void add_sdl(const std::string& file, const text::Value& document, const Overcommit& overcommit,
             planner::Needs& needs) {
  for (const akash::SdlGroup& group : akash::read_sdl(document).groups) {
    Order order = order_for_hook(group.draft, overcommit);
    const std::string scope = fmt::format("order {}", needs.workloads.size());
    for (std::size_t at = 0; at < order.services.size(); ++at) {
      for (Card& card : order.services[at].cards) card.model = text::lower(card.model);
      needs.workloads.push_back(
          {fmt::format("{}: service {}", file, group.draft.entries[at].services.front()),
           order.services[at], scope});
    }
  }
}

}  // namespace

void read_needs(const std::string& file, std::string_view yaml, const Overcommit& overcommit,
                planner::Needs& needs) {
  const Documents documents(yaml);
  if (documents.values.size() == 0) throw InputError("is empty");
  for (const std::size_t sdl : documents.sdls) {
    add_sdl(file, documents.values.unpack(sdl), overcommit, needs);
  }
  add_manifests(file, documents, needs);
}

}  // namespace bidgate::reports
