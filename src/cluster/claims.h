#pragma once

// Nothing that the provider sends has an order id, so a lease finds its bid by owner and size.

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "hold_book.h"

namespace bidgate::cluster {

// A pod stands for a replica with the same CPU and GPUs. Other amounts only break ties, since
// volumes and overcommit can change them on the way.
using ReplicaKind = std::pair<std::int64_t, std::int64_t>;

inline ReplicaKind kind_of(const Resources& request) {
  return {request.cpu_millis, request.gpus};
}

// Pods by request.
using Census = std::map<Resources, std::int64_t>;

Census census_of(const Inventory& inventory, const std::string& lease);

// The unclaimed holds that a lease with these pods may have come from, likeliest first.
std::vector<HoldId> candidates_for(const Lease& lease, const Census& pods, const HoldBook& book);

void claim(Hold& hold, const std::string& lease, HoldBook& book, std::vector<Outcome>& outcomes);

// Ends a held replica for each of the lease's pods that has not ended one yet, preferably on
// `node`, where the newest pod went. Says whether the lease has a hold.
bool count_pods_against_hold(const Lease& lease, const std::string& node, Inventory& inventory,
                             HoldBook& book, const policy::Settings& settings,
                             std::vector<Outcome>& outcomes);

}  // namespace bidgate::cluster
