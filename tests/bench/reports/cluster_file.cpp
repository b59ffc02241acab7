#include "cluster_file.h"

#include <algorithm>
#include <stdexcept>

#include "orders.h"

namespace bidgate::bench {
namespace {

Card read_card(std::istream& in) {
  Card card{"nvidia"};
  in >> card.model >> card.ram >> card.interface;
  return card;
}

Node read_node(std::istream& in) {
  Node node;
  Resources& room = node.allocatable;
  in >> node.name >> room.cpu_millis >> room.memory_bytes >> room.ephemeral_storage_bytes >>
      room.pods >> room.gpus;
  if (room.gpus > 0) node.hardware.cards = {{read_card(in), room.gpus}};
  return node;
}

Tenancy read_tenancy(std::istream& in) {
  Lease lease{.number = {0, 1, 1}};
  std::int64_t seconds = 0;
  in >> lease.namespace_name >> lease.owner >> lease.number.dseq >> seconds;
  lease.created = Time(std::chrono::seconds(seconds));
  return {lease, {.max_price = kGenerousMaximum, .owner = lease.owner}};
}

Service read_service(std::istream& in) {
  Service service{.volumes = {{std::string(kEphemeralClass), kGibibyte}}};
  in >> service.cpu_millis >> service.memory_bytes >> service.gpus;
  if (service.gpus > 0) service.cards = {{"nvidia", read_card(in).model}};
  return service;
}

}  // namespace

FinalCluster read_final_cluster(std::istream& lines) {
  FinalCluster cluster;
  for (std::string kind, node; lines >> kind;) {
    if (kind == "node") {
      cluster.nodes.push_back(read_node(lines));
    } else if (kind == "lease") {
      cluster.tenancies.push_back(read_tenancy(lines));
    } else if (kind == "own_pod" && lines >> node) {
      cluster.own_pods.push_back({"kube-system", std::to_string(cluster.own_pods.size()), node,
                                  replica_request(read_service(lines), {})});
    } else if (kind == "lease_pod" && !cluster.tenancies.empty() && lines >> node) {
      cluster.tenancies.back().nodes.push_back(node);
      cluster.tenancies.back().order.services.push_back(read_service(lines));
    } else {
      throw std::runtime_error("a line starts with " + kind);
    }
  }
  if (!lines.eof()) throw std::runtime_error("a line cannot be read");
  std::ranges::sort(cluster.tenancies, {}, [](const Tenancy& each) { return each.lease.created; });
  return cluster;
}

}  // namespace bidgate::bench
