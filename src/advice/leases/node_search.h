#pragma once

// The best moves and closures for one node.

#include <vector>

#include "mover.h"
#include "shortage.h"

namespace bidgate::advice {

// A lease's pods on the node.
struct Tenancy {
  std::size_t lease = 0;
  std::vector<const Pod*> pods;
  Decimal cost;  // Of closing it.
};

struct Eviction {
  std::size_t lease = 0;
  const Pod* pod = nullptr;  // To move. With none, the lease is closed.
  Resources given_back;
};

// How much may be tried after the first answer, which is always worked out in full.
struct SearchEffort {
  std::int64_t steps = 0;
  std::int64_t landings = 0;
};

struct Evictions {
  std::vector<Eviction> chosen;  // Moves come first, and a lease's stand together.
  bool cut_short = false;
};

// The trial must have the node closed to pods.
Evictions best_evictions(const Shortage& shortage, Decimal usd_per_gpu,
                         const std::vector<Tenancy>& tenancies, const Mover& mover,
                         const policy::Trial& trial, SearchEffort effort);

}  // namespace bidgate::advice
