#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bidgate/advice/inquiry.h"
#include "bidgate/model/draft.h"
#include "bidgate/policy/decision.h"

namespace bidgate::advice {

// One replica that gets a bid, and would not with one step more of anything.
struct LargestReplica {
  Resources amounts;  // As an SDL would state them, and within the chain's limits.
  Order order;        // What the hook would get, with the price as its maximum.
  policy::Price price;
  Draft draft;  // With one endpoint, as any SDL has, and the least whole amount that pays for it.
};

struct Offer {
  std::optional<LargestReplica> most_cpu;
  std::optional<LargestReplica> most_memory;  // Only if it has more memory than that one.
  std::vector<policy::Reason> reasons;        // Why there is none.
};

struct ModelCapacity {
  std::string vendor;
  std::string model;
  std::int64_t idle = 0;       // On eligible nodes, used by no pod.
  std::int64_t available = 0;  // Of those, healthy and not held.
  Offer offer;                 // With as many GPUs as one replica can get.

  std::int64_t max_per_replica() const { return offer.most_cpu ? offer.most_cpu->amounts.gpus : 0; }
};

struct Capacity {
  Offer cpu_only;
  std::vector<ModelCapacity> gpus;  // Each model on an eligible node, by name.
  bool complete = true;             // If the inquiry was cut short, the figures may be too low.
};

Capacity capacity(const Inquiry& inquiry);

}  // namespace bidgate::advice
