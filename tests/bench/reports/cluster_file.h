#pragma once

// The cluster that a history ends with, in the lines that past.py writes.

#include <istream>
#include <vector>

#include "bidgate/model/objects.h"
#include "bidgate/model/order.h"

namespace bidgate::bench {

// Its order has a service for each pod.
struct Tenancy {
  Lease lease;
  Order order;
  std::vector<std::string> nodes;  // By service.
};

struct FinalCluster {
  std::vector<Node> nodes;
  std::vector<Pod> own_pods;
  std::vector<Tenancy> tenancies;  // Oldest first.
};

FinalCluster read_final_cluster(std::istream& lines);

}  // namespace bidgate::bench
