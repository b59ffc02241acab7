#pragma once

// Kubernetes' objects to the model. Amounts are capped at kMaxAmount.

#include <string>
#include <string_view>

#include "bidgate/cluster/events.h"
#include "bidgate/model/objects.h"
#include "bidgate/text/value.h"

namespace bidgate::kube {

// Reads a Pod, such as the object of an admission review, or a workload's pod template: anything
// with a pod's `metadata` and `spec`. The name and the namespace are empty if it has none. A limit
// stands in for a missing request, as it does when the API server creates the pod.
// Throws InputError, naming the field, if the pod's request cannot be worked out.
Pod read_pod(const text::Value& pod);

// Whether read_pod() may look into a list or a map under this key. The others can be emptied.
bool read_pod_looks_into(std::string_view key);

// Throws InputError, naming the field.
Node read_node(const text::Value& node);

struct Reading {
  cluster::Event event;
  std::string warning;  // Set if the object could not be read, so that its node is excluded.
};

// What an object that was listed, added or modified means for the cluster. Throws InputError if it
// is so damaged that there is no telling which node it concerns.
Reading read_seen(cluster::Kind kind, const text::Value& object);

// Likewise for one that was deleted.
cluster::Event read_gone(cluster::Kind kind, const text::Value& object);

// "nodes", "namespaces" or "pods".
std::string_view plural_of(cluster::Kind kind);

}  // namespace bidgate::kube
