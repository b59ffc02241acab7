#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "bidgate/cluster/hold.h"
#include "bidgate/policy/decision.h"
#include "bidgate/policy/gpu_pool.h"
#include "inventory/inventory.h"

namespace bidgate::cluster {

using Spot = BasicHold<NodeId>::Spot;

struct Hold : BasicHold<NodeId> {
  std::vector<Resources> requests;  // By service.
  Resources reservation;

  // A status that was requested later is sure to list its reservation.
  Time reserved_since() const { return std::max(made, twin_made); }
  // The provider keeps a won bid booked, beside its pods, until it has seen them all Ready.
  bool booked() const { return live() && (lease.empty() || !spots.empty() || listed_pending); }
  Devices devices_of(const Spot& spot) const {
    return policy::replica_devices(order.services[spot.service]) * spot.replicas;
  }
  // What booking it costs, in ordinary bids.
  std::int64_t booking_work() const {
    return order.services.size() > kFewServices ? std::ssize(order.services) : 1;
  }
  bool stands_on_chain() const { return on_chain == OnChain::Open || on_chain == OnChain::Won; }
  bool is_for(const Lease& its) const { return number.known() && number == its.number; }
  // Without both numbers, nothing rules it out but the bid's end.
  bool may_be_for(const Lease& its) const {
    return number.known() && its.number.known() ? number == its.number : on_chain != OnChain::Ended;
  }
  // A bid may win at the very end of its time, and its manifest is then still to come.
  Duration life(Duration ttl) const { return on_chain == OnChain::Won ? 2 * ttl : ttl; }
  bool live() const { return standing == Standing::Live; }
};

// What a status shows to be surplus among the holds of one set of totals.
struct LostBids {
  std::vector<HoldId> holds;
  // When the last of those that stay was made. Any of them may be the one that really lost.
  Time youngest_twin;
};

// The recent bids, and the room that they keep in the inventory.
//
//     bid          its lease is whole and Ready
//   -------> LIVE ------------------------------> SETTLED --+
//            |  ^                                           | twice the TTL
//  the chain,|  | its lease comes after all, the chain      +--------------->
//   a status,|  | shows its bid, or a like hold is shown    |
//   the TTL  v  | to be the one that lost                   |
//           DROPPED ----------------------------------------+
//
// Only a live hold keeps room: for those of its replicas whose pods have not come. The others stay
// so that a lease claims no second hold, and is known as ours even if we took its bid for lost.
class HoldBook {
 public:
  HoldBook(Inventory& inventory, std::vector<Outcome>& outcomes)
      : inventory_(inventory), outcomes_(outcomes) {}

  // The placement is empty for a bid that observe mode made against the rules. That keeps no room,
  // but the provider has booked it.
  HoldId add(const Order& order, const policy::Placement& placement,
             const policy::Settings& settings, Time now);
  // Says whether any hold was dropped or forgotten.
  bool expire(Time now, Duration ttl);
  void drop(const std::vector<LostBids>& all_lost);

  // The only ways to change a hold. One that stops being live gives up its room.
  void set_standing(Hold& hold, Standing standing);
  void set_spots(Hold& hold, std::vector<Spot> spots);
  void end_replicas(Hold& hold, std::size_t spot, std::int64_t replicas);
  void set_lease(Hold& hold, const std::string& lease);
  void set_on_chain(Hold& hold, OrderNumber number, OnChain state);
  // Notes which won bids the status shows to be pending still, and says whether that has changed.
  bool note_pending(const ProviderStatus& status);

  // Gives the replicas that are still held new nodes, and says whether any changed.
  bool plan_again(Hold& hold, const policy::Settings& settings);
  // Gives each replica with GPUs a node of its own, with RDMA units, if there are such nodes and
  // none has been steered yet. That suits any interconnect groups that its pods turn out to have.
  void plan_apart(Hold& hold, const policy::Settings& settings);
  // Makes the hold live, with room for its whole order.
  void revive(Hold& hold, const policy::Settings& settings);

  // Moves holds off nodes whose room has gone, and says whether any moved.
  bool repair(const policy::Settings& settings);
  void room_changed() { may_need_repair_ = true; }

  // How often a hold has joined or left the provider's count.
  std::uint64_t rebookings() const { return rebookings_; }
  std::int64_t booking_work() const { return booking_work_; }
  // How often one with GPUs has taken room or given it up.
  std::uint64_t gpu_moves() const { return gpu_moves_; }
  // Whether to keep the view's Held::cpu_replicas, which only one rule reads.
  void count_cpu_replicas(bool wanted);

  bool chain_current() const { return chain_current_; }
  void set_chain_current(bool current) { chain_current_ = current; }
  // Its bid stands, whatever a status suggests.
  bool vouched_for(const Hold& hold) const { return chain_current_ && hold.stands_on_chain(); }

  Hold& at(HoldId id) { return holds_.at(id); }
  const Hold& at(HoldId id) const { return holds_.at(id); }
  Hold* claimed_by(const std::string& lease);
  // The newest one with the lease's owner and number.
  Hold* made_for(const Lease& lease);
  const std::map<HoldId, Hold>& all() const { return holds_; }
  const std::set<HoldId>& live() const { return live_; }
  std::size_t keeping_room() const { return keeping_room_; }
  const std::vector<HoldId>& of_owner(const std::string& owner) const;
  Resources held_by(const std::string& owner) const;

  std::vector<SavedHold> save() const;
  void restore(const std::vector<SavedHold>& saved, HoldId last, const Overcommit& overcommit);
  HoldId last_id() const { return last_id_; }

 private:
  struct Owner {
    std::vector<HoldId> holds;  // Sorted.
    std::set<std::pair<OrderNumber, HoldId>, std::greater<>> numbered;
    Resources held;
  };

  // It starts as dropped, so `made` must have no spots.
  Hold& insert(BasicHold<NodeId> made, const Overcommit& overcommit);
  void count_booked(const Hold& hold, bool was_booked);
  void erase(HoldId id);
  bool plan(Hold& hold, const std::vector<std::int64_t>& replicas,
            const policy::Settings& settings);
  void count_room(const Hold& hold, const std::vector<Spot>& spots, std::int64_t sign);
  void count_cpu_replicas(const Hold& hold, const Spot& spot, std::int64_t sign);
  void count_keeping_room(const Hold& hold, std::int64_t sign);
  void keep_within_bounds();

  Inventory& inventory_;
  std::vector<Outcome>& outcomes_;
  std::map<HoldId, Hold> holds_;
  std::set<HoldId> live_;
  std::set<HoldId> past_;
  std::unordered_map<std::string, Owner> owners_;
  std::unordered_map<std::string, HoldId> claims_;
  std::size_t keeping_room_ = 0;
  HoldId last_id_ = 0;
  std::uint64_t rebookings_ = 0;
  std::int64_t booking_work_ = 0;
  std::uint64_t gpu_moves_ = 0;
  std::int64_t bytes_ = 0;
  bool counts_cpu_replicas_ = false;
  bool chain_current_ = false;
  bool may_need_repair_ = false;
  bool some_lack_room_ = false;
};

}  // namespace bidgate::cluster
