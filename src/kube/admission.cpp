#include "bidgate/kube/admission.h"

#include <array>

#include "bidgate/kube/objects.h"
#include "bidgate/text/base64.h"
#include "bidgate/text/field.h"
#include "bidgate/text/json_writer.h"
#include "constraints.h"

namespace bidgate::kube {
namespace {

using text::Field;
using text::JsonWriter;

// The way from a pod's spec to its preferences. Review::Has counts the steps that exist.
constexpr std::array<std::string_view, 3> kPreferencesPath{
    "affinity", "nodeAffinity", "preferredDuringSchedulingIgnoredDuringExecution"};

// A review written by hand may leave these out.
bool creates_a_pod(const Field& request) {
  return request["operation"].string_or("CREATE") == "CREATE" &&
         request["kind"]["kind"].string_or("Pod") == "Pod" &&
         request["subResource"].string_or("").empty();
}

void read_request(const Field& request, Review& review) {
  review.uid = request["uid"].string();
  if (!creates_a_pod(request)) return;
  if (const Field dry_run = request["dryRun"]) review.dry_run = dry_run.boolean();

  const Field object = request["object"];
  const Field spec = object["spec"];
  if (!spec) spec.fail("is missing");
  Pod pod = read_pod(object.value());
  if (!pod.lease || !pod.node.empty() || !pod.preferred_node.empty()) return;
  // A controller leaves the namespace to the URL that it posts to.
  pod.namespace_name = request["namespace"].string_or(pod.namespace_name);
  pod.constraints = constraints_of(object, pod.namespace_name);

  Field part = spec;
  for (std::size_t steps = 1; steps <= kPreferencesPath.size(); ++steps) {
    part = part[kPreferencesPath[steps - 1]];
    if (part) review.has = static_cast<Review::Has>(steps);
  }
  review.has_spread_constraints = !spec["topologySpreadConstraints"].items().empty();
  review.pod = std::move(pod);
}

void write_preference(JsonWriter& json, const std::string& node) {
  json.begin_object().member("weight", 100).begin_object("preference").begin_array("matchFields");
  json.begin_object().member("key", "metadata.name").member("operator", "In");
  json.begin_array("values").value(node).end_array().end_object();
  json.end_array().end_object().end_object();
}

// An "add" replaces what is at its path, so it is aimed at the first part that the pod lacks.
void add_preference(JsonWriter& json, Review::Has has, const std::string& node) {
  const auto existing = static_cast<std::size_t>(has);
  std::string path = "/spec";
  for (std::size_t at = 0; at <= existing; ++at) {
    path.append("/").append(at < kPreferencesPath.size() ? kPreferencesPath[at] : "-");
  }
  json.begin_object().member("op", "add").member("path", path).key("value");
  if (has == Review::Has::Preferences) {
    write_preference(json, node);
  } else {
    for (std::size_t at = existing + 1; at < kPreferencesPath.size(); ++at) {
      json.begin_object().key(kPreferencesPath[at]);
    }
    write_preference(json.begin_array(), node);
    json.end_array();
    for (std::size_t at = existing + 1; at < kPreferencesPath.size(); ++at) json.end_object();
  }
  json.end_object();
}

// By default the scheduler spreads a Deployment's replicas, which outweighs a preference. Any
// explicit constraint replaces that default, and this one scores all nodes alike.
void add_neutral_spreading(JsonWriter& json) {
  json.begin_object().member("op", "add").member("path", "/spec/topologySpreadConstraints");
  json.begin_array("value").begin_object().member("maxSkew", 1'000'000);
  json.member("topologyKey", "kubernetes.io/hostname");
  json.member("whenUnsatisfiable", "ScheduleAnyway");
  json.begin_object("labelSelector").begin_object("matchLabels").member("akash.network", "true");
  json.end_object().end_object().end_object().end_array().end_object();
}

std::string patch_for(const Review& review, const std::string& node) {
  JsonWriter json;
  add_preference(json.begin_array(), review.has, node);
  if (!review.has_spread_constraints) add_neutral_spreading(json);
  return json.end_array().take();
}

JsonWriter begin_answer(const Review& review, bool allowed) {
  JsonWriter json;
  json.begin_object().member("apiVersion", "admission.k8s.io/v1").member("kind", "AdmissionReview");
  json.begin_object("response").member("uid", review.uid).member("allowed", allowed);
  return json;
}

}  // namespace

Review read_review(std::string_view json) {
  Review review;
  try {
    const text::Value root = text::parse_json(json, {.max_bytes = kMaxReviewBytes});
    read_request(Field(root)["request"], review);
  } catch (const InputError& error) {
    review.problem = error.what();
  }
  return review;
}

// A client tries again by itself after a 429 with a delay. After any other refusal, the controller
// backs off for up to minutes.
std::string ask_to_retry(const Review& review) {
  JsonWriter json = begin_answer(review, false);
  json.begin_object("status").member("code", 429).member("reason", "TooManyRequests");
  json.member("message", "waiting for the pod that this one replaces to stop");
  json.begin_object("details").member("retryAfterSeconds", 1).end_object().end_object();
  return json.end_object().end_object().take();
}

std::string answer_review(const Review& review, const std::optional<std::string>& node) {
  JsonWriter json = begin_answer(review, true);
  if (node) {
    json.member("patchType", "JSONPatch");
    json.member("patch", text::base64_encode(patch_for(review, *node)));
  }
  return json.end_object().end_object().take();
}

}  // namespace bidgate::kube
