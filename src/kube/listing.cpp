#include "bidgate/kube/listing.h"

#include <fmt/core.h>

#include "bidgate/kube/objects.h"
#include "bidgate/model/input_error.h"

namespace bidgate::kube {

std::string Listing::add(const text::Value& object) {
  if (++added_ > kMaxListedObjects) {
    throw InputError(fmt::format("there are more than {} {}", kMaxListedObjects, plural_of(kind_)));
  }
  Reading reading = read_seen(kind_, object);
  if (const auto* pod = std::get_if<cluster::PodSeen>(&reading.event)) {
    pods_->put(pod->pod);
  } else if (const auto* lease = std::get_if<cluster::LeaseSeen>(&reading.event)) {
    leases_->put(lease->lease);
  } else if (const auto* node = std::get_if<cluster::NodeSeen>(&reading.event)) {
    nodes_[node->node.name] = node->node;
  }
  return std::move(reading.warning);
}

cluster::Event Listing::finish() && {
  if (kind_ == cluster::Kind::Pods) return cluster::PodsListed{std::move(pods_)};
  if (kind_ == cluster::Kind::Namespaces) return cluster::LeasesListed{std::move(leases_)};
  cluster::NodesListed listed;
  listed.nodes.reserve(nodes_.size());
  for (auto& [name, node] : nodes_) listed.nodes.push_back(std::move(node));
  return listed;
}

}  // namespace bidgate::kube
