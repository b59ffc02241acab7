#include "bidgate/model/running_lease.h"

#include <map>

namespace bidgate {

Service service_like(const Resources& request, const Hardware& needs) {
  Service service{.cpu_millis = request.cpu_millis,
                  .memory_bytes = request.memory_bytes,
                  .volumes = {{std::string(kEphemeralClass), request.ephemeral_storage_bytes}},
                  .gpus = request.gpus,
                  .architecture = needs.architecture};
  for (const std::string& name : needs.storage_classes) service.volumes.push_back({name, 0});
  for (const InstalledCards& cards : needs.cards) service.cards.push_back(cards.card);
  return service;
}

Order order_like(const RunningLease& running) {
  // A pod that is being deleted counts only until the one that replaces it is there.
  struct Replicas {
    std::int64_t staying = 0, stopping = 0;
  };
  std::map<Service, Replicas> by_kind;
  for (const Pod& pod : running.pods) {
    Replicas& replicas = by_kind[service_like(pod.as_ordered().at_least_zero(), pod.needs)];
    ++(pod.stopping() ? replicas.stopping : replicas.staying);
  }
  const bool all_stopping = std::ranges::all_of(running.pods, &Pod::stopping);
  Order order{.owner = running.lease.owner};
  for (const auto& [service, replicas] : by_kind) {
    const std::int64_t count = all_stopping ? replicas.stopping : replicas.staying;
    if (count > 0) order.services.emplace_back(service).count = count;
  }
  return order;
}

}  // namespace bidgate
