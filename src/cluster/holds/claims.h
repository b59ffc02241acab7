#pragma once

// The hook is given no order id. So a lease finds its bid by number if the chain has shown that,
// and otherwise by owner and size.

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

// A claim by size is a guess, which later pods, statuses and news from the chain correct.
// Whatever the guesses, the live holds have every total that the provider still has reserved, and
// a pod ends one replica of one of them at most. So the room held is never too little.
class Claims {
 public:
  Claims(Inventory& inventory, HoldBook& book, std::vector<Outcome>& outcomes)
      : inventory_(inventory), book_(book), outcomes_(outcomes) {}

  // The unclaimed holds that a lease with these pods may have come from, likeliest first.
  std::vector<HoldId> candidates_for(const Lease& lease, const Census& pods) const;

  // Gives the lease this hold, in place of any that it had.
  void claim(Hold& hold, const Lease& lease, const policy::Settings& settings);

  // Gives the lease the hold with its number, if there is one.
  void claim_by_number(const Lease& lease, const policy::Settings& settings);

  // Ends a held replica for each of the lease's pods that has not ended one yet, preferably on
  // `node`, where the newest pod went. Says whether the lease may come from a bid of ours.
  bool count_pods(const Lease& lease, const std::string& node, const policy::Settings& settings);

  // The lease is closing, or gone.
  void release(const std::string& lease, const policy::Settings& settings);

  // Undoes a claim: its pods no longer stand for the hold's replicas.
  void give_back(Hold& hold, const policy::Settings& settings);

 private:
  bool is_certain(const Lease& lease) const;
  bool may_be_mixed_up(const Lease& lease, const Census& pods) const;
  void revive_in_place_of_twin(Hold& hold, const Lease& lease, const policy::Settings& settings);
  void take_from_another_lease(const Lease& lease, const Census& pods,
                               const policy::Settings& settings);
  void end_replicas(Hold& hold, const Census& pods, const std::string& node);

  Inventory& inventory_;
  HoldBook& book_;
  std::vector<Outcome>& outcomes_;
};

}  // namespace bidgate::cluster
