#include "bidgate/kube/objects.h"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <ctime>

#include "bidgate/text/strings.h"
#include "constraints.h"
#include "fields.h"

namespace bidgate::kube {
namespace {

using cluster::Kind;
using text::Field;

Exclusion exclusion_of(const Field& node, const akash::Labels& labels) {
  if (text::lower(condition_in(node["status"], "Ready")["status"].string_or("")) != "true") {
    return Exclusion::NotReady;
  }
  const Field spec = node["spec"];
  if (const Field cordoned = spec["unschedulable"]; cordoned && cordoned.boolean()) {
    return Exclusion::Cordoned;
  }
  if (!akash::is_akash_node(labels)) return Exclusion::NotAkash;
  for (const Field& taint : spec["taints"].items()) {
    const std::string effect = taint["effect"].string_or("");
    if (effect == "NoSchedule" || effect == "NoExecute") return Exclusion::Tainted;
  }
  return Exclusion::None;
}

// Kubernetes writes every time in UTC. Anything else counts as long ago.
Time time_in(const Field& field) {
  std::tm parts{};
  if (strptime(field.value().text.c_str(), "%Y-%m-%dT%H:%M:%S", &parts) == nullptr) return {};
  return Time(std::chrono::seconds(timegm(&parts)));
}

std::string name_in(const Field& object) {
  const Field name = object["metadata"]["name"];
  if (name.string().empty()) name.fail("is empty");
  return name.string();
}

cluster::PodGone identity_of_pod(const Field& pod) {
  return {pod["metadata"]["namespace"].string_or("default"), name_in(pod)};
}

std::string unreadable(std::string_view what, std::string_view name, const InputError& error) {
  return fmt::format("{} {} cannot be read: {}", what, text::printable(name),
                     text::printable(error.what(), 300));
}

Reading node_seen(const text::Value& object) {
  const std::string name = name_in(Field(object));
  try {
    return {cluster::NodeSeen{read_node(object)}};
  } catch (const InputError& error) {
    return {cluster::NodeSeen{{name, Exclusion::Unreadable}}, unreadable("node", name, error)};
  }
}

Reading pod_seen(const text::Value& object) {
  const Field root(object);
  cluster::PodGone identity = identity_of_pod(root);
  Pod pod;
  std::string warning;
  try {
    const std::string phase = root["status"]["phase"].string_or("");
    if (phase == "Succeeded" || phase == "Failed") return {std::move(identity)};
    pod = read_pod(object);
    if (pod.node.empty()) pod.constraints = tie_of(root);
  } catch (const InputError& error) {
    pod.node = root["spec"]["nodeName"].string_or("");
    pod.request.pods = 1;
    pod.unreadable = true;
    warning = unreadable("pod", identity.namespace_name + "/" + identity.name, error);
  }
  // The scheduler will never bind a pod that is being deleted.
  if (pod.node.empty() && root["metadata"]["deletionTimestamp"]) return {std::move(identity)};
  pod.namespace_name = std::move(identity.namespace_name);
  pod.name = std::move(identity.name);
  return {cluster::PodSeen{std::move(pod)}, std::move(warning)};
}

// None, unless each part is a whole number that fits.
OrderNumber order_number_in(const akash::Labels& labels) {
  const auto read = [&](std::string_view key, auto& part) {
    const std::string_view digits = akash::value_of(labels, key).value_or("");
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), part);
    return error == std::errc{} && end == digits.end();
  };
  OrderNumber number;
  const bool whole = read("akash.network/lease.id.dseq", number.dseq) &&
                     read("akash.network/lease.id.gseq", number.gseq) &&
                     read("akash.network/lease.id.oseq", number.oseq);
  return whole && number.known() ? number : OrderNumber{};
}

Reading namespace_seen(const text::Value& object) {
  const Field root(object);
  const Field metadata = root["metadata"];
  const akash::Labels labels = labels_in(metadata["labels"]);
  const auto owner = akash::lease_owner(labels);
  if (!owner) return {cluster::LeaseGone{name_in(root)}};
  return {cluster::LeaseSeen{
      {name_in(root), std::string(*owner), time_in(metadata["creationTimestamp"]),
       static_cast<bool>(metadata["deletionTimestamp"]), order_number_in(labels)}}};
}

}  // namespace

Node read_node(const text::Value& object) {
  const Field root(object);
  const akash::Labels labels = labels_in(root["metadata"]["labels"]);
  const Field status = root["status"];
  // The API server fills in the former from the latter, and a snapshot made by hand may not.
  const Field allocatable = status[status["allocatable"] ? "allocatable" : "capacity"];
  Node node{name_in(root), exclusion_of(root, labels), resources_in(allocatable),
            akash::hardware_of(labels)};
  if (akash::value_of(labels, "bidgate/lease-pgpu") != "true") {
    node.passthrough_gpus =
        std::min(amount_in(allocatable, kPassthroughGpu), node.allocatable.gpus);
    node.allocatable.gpus -= node.passthrough_gpus;
  }
  node.amd_gpus = std::min(amount_in(allocatable, kAmdGpu), node.allocatable.gpus);
  node.extended = extended_in(allocatable);
  node.labels = node_labels_of(node.name, labels);
  return node;
}

Reading read_seen(Kind kind, const text::Value& object) {
  if (kind == Kind::Nodes) return node_seen(object);
  if (kind == Kind::Pods) return pod_seen(object);
  return namespace_seen(object);
}

cluster::Event read_gone(Kind kind, const text::Value& object) {
  const Field root(object);
  if (kind == Kind::Nodes) return cluster::NodeGone{name_in(root)};
  if (kind == Kind::Pods) return identity_of_pod(root);
  return cluster::LeaseGone{name_in(root)};
}

std::string_view plural_of(Kind kind) {
  constexpr std::array kNames{"nodes", "namespaces", "pods"};
  return kNames.at(static_cast<std::size_t>(kind));
}

}  // namespace bidgate::kube
