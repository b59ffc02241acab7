#include "bidgate/api/capacity.h"

#include "bidgate/akash/order_json.h"
#include "bidgate/api/check.h"

namespace bidgate::api {
namespace {

LargestReplica replica_of(const advice::LargestReplica& replica) {
  const auto [price, usd_per_month] = quote_of(replica.price, replica.order);
  return {size_of(replica.amounts), price, usd_per_month, Json{akash::order_json(replica.order)}};
}

Offer offer_of(const advice::Offer& found) {
  Offer offer{.reasons = reasons_of(found.reasons)};
  if (found.most_cpu) offer.most_cpu = replica_of(*found.most_cpu);
  if (found.most_memory) offer.most_memory = replica_of(*found.most_memory);
  return offer;
}

}  // namespace

Capacity capacity_of(const advice::Capacity& capacity) {
  Capacity answer{offer_of(capacity.cpu_only)};
  for (const advice::ModelCapacity& gpus : capacity.gpus) {
    answer.gpus.push_back({gpus.vendor, gpus.model, gpus.idle, gpus.available,
                           gpus.max_per_replica(), offer_of(gpus.offer)});
  }
  return answer;
}

}  // namespace bidgate::api
