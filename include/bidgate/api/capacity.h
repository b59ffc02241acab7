#pragma once

// GET /v1/capacity.

#include "bidgate/advice/capacity.h"
#include "bidgate/api/decision.h"

namespace bidgate::api {

struct SdlGpus {
  std::int64_t units = 0;
  std::string vendor, model;
};
BIDGATE_DESCRIBE(SdlGpus, units, vendor, model)

// A replica as an SDL spells it. Typed together, these get a bid. So show them as they are: rounded
// either way, one can break a ratio.
struct SdlFigures {
  std::string cpu, memory, storage;  // "15.5", "1031680Mi" and "200Gi".
  std::optional<SdlGpus> gpu;
  std::string amount;     // The least whole price in uact, with one global endpoint.
  std::string resources;  // All but the amount, as the lines of a profile's `resources:`.
};
BIDGATE_DESCRIBE(SdlFigures, cpu, memory, storage, gpu, amount, resources)

// Where there is none, it has a size of zero and nothing else.
struct LargestReplica {
  Flat<Size> size;
  std::optional<Money> price;
  std::optional<Money> usd_per_month;
  std::optional<Json> order;
  std::optional<SdlFigures> sdl;
};
BIDGATE_DESCRIBE(LargestReplica, size, price, usd_per_month, order, sdl)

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
