#pragma once

// GET /v1/capacity.

#include "bidgate/advice/capacity.h"
#include "bidgate/api/decision.h"

namespace bidgate::api {

// Where there is none, it has a size of zero and nothing else.
struct LargestReplica {
  Flat<Size> size;
  std::optional<Money> price;
  std::optional<Money> usd_per_month;
  std::optional<Json> order;
};
BIDGATE_DESCRIBE(LargestReplica, size, price, usd_per_month, order)

struct Offer {
  Flat<LargestReplica> most_cpu;
  std::optional<LargestReplica> most_memory;
  std::vector<Reason> reasons;
};
BIDGATE_DESCRIBE(Offer, most_cpu, most_memory, reasons)

struct ModelOffer {
  std::string vendor;
  std::string model;
  std::int64_t idle = 0, available = 0, max_per_replica = 0;
  Flat<Offer> offer;

  static constexpr std::array kMayLack{"vendor", "available"};
};
BIDGATE_DESCRIBE(ModelOffer, vendor, model, idle, available, max_per_replica, offer)

struct Capacity {
  Offer cpu_only;
  std::vector<ModelOffer> gpus;
};
BIDGATE_DESCRIBE(Capacity, cpu_only, gpus)

Capacity capacity_of(const advice::Capacity& capacity);

}  // namespace bidgate::api
