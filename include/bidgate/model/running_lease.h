#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bidgate/model/objects.h"
#include "bidgate/model/order.h"

namespace bidgate {

// A service of one replica like a pod.
Service service_like(const Resources& request, const Hardware& needs);

// A lease's namespace and its pods. The `needs` of a pod that has a node are what another node
// would need to take its place: that node's architecture and cards.
struct RunningLease {
  Lease lease;
  std::vector<Pod> pods;
  // By pod, the cards that it asks for itself, which may leave their memory and interface open.
  std::vector<std::vector<InstalledCards>> asked_cards;
};

// What was ordered, as far as the pods tell: without endpoints, IPs or persistent volumes' sizes.
Order order_like(const RunningLease& running);

// What a lease that runs is known to pay.
struct LeasePrice {
  OrderId id;                  // Its number may be unknown.
  std::string namespace_name;  // Empty if only the chain has shown it.
  Time started;
  Decimal usd_per_month;
  bool from_chain = false;  // If not, it is the price of the bid that the lease was matched to.
};

using NodeTest = std::function<bool(const std::string& name)>;

// Sources that call back once for each, so that a report need not hold them all.
using EachRunningLease = std::function<void(const std::function<void(const RunningLease&)>&)>;
using EachLeasePrice = std::function<void(const std::function<void(const LeasePrice&)>&)>;

}  // namespace bidgate
