#include "bidgate/api/capacity.h"

#include "bidgate/akash/order_json.h"
#include "bidgate/akash/sdl_lines.h"
#include "bidgate/api/check.h"
#include "bidgate/model/sdl_amounts.h"

namespace bidgate::api {
namespace {

SdlFigures figures_of(const Draft& draft) {
  const Service& replica = draft.order.services.front();
  SdlFigures figures{.cpu = sdl_cpus(replica.cpu_millis),
                     .memory = sdl_size(replica.memory_bytes),
                     .storage = sdl_size(replica.volumes.front().bytes),
                     .amount = draft.entries.front().amount.str(),
                     .resources = akash::resources_lines(draft, 0)};
  if (replica.gpus > 0) {
    figures.gpu = {replica.gpus, replica.cards.front().vendor, replica.cards.front().model};
  }
  return figures;
}

LargestReplica replica_of(const advice::LargestReplica& replica) {
  const auto [price, usd_per_month] = quote_of(replica.price, replica.order);
  return {size_of(replica.amounts), price, usd_per_month, Json{akash::order_json(replica.order)},
          figures_of(replica.draft)};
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
