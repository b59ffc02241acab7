#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "bidgate/cluster/hold.h"
#include "bidgate/policy/decision.h"
#include "inventory.h"

namespace bidgate::cluster {

struct Spot {
  std::uint32_t service = 0;
  NodeId node = 0;
  std::int64_t replicas = 0;
  std::int64_t steered = 0;
};

// Like SavedHold, but with node ids.
struct Hold {
  HoldId id = 0;
  Time made;
  Order order;
  std::vector<Spot> spots;
  std::string lease;
  bool replanned = false;

  std::vector<Resources> requests;  // By service.
  Resources reservation;

  bool open() const { return !spots.empty(); }
};

// The recent bids, and the room that they keep in the inventory.
//
//          bid                 all its pods came, the provider dropped it,         twice the TTL
//   ----------------> OPEN ---------------------------------------------> CLOSED ---------------->
//                      ^        its lease ended, or the TTL passed           |
//                      +-----------------------------------------------------+
//                            its lease turned out to be another bid's
//
// A closed hold keeps no room. It stays so that its lease claims no second hold, and so that a
// lease is still known as ours if we took its bid for lost.
class HoldBook {
 public:
  HoldBook(Inventory& inventory, std::vector<Outcome>& outcomes)
      : inventory_(inventory), outcomes_(outcomes) {}

  // The placement is empty for a bid that observe mode made against the rules.
  HoldId add(const Order& order, const policy::Placement& placement,
             const policy::Settings& settings, Time now);
  // Says whether any hold closed or left.
  bool expire(Time now, Duration ttl);

  // The only ways to change a hold's room and lease.
  void set_spots(Hold& hold, std::vector<Spot> spots);
  void end_replicas(Hold& hold, std::size_t spot, std::int64_t replicas);
  void set_lease(Hold& hold, const std::string& lease);

  // Plans these replicas of each service afresh. If they fit nowhere it changes nothing, and says
  // so.
  bool plan(Hold& hold, const std::vector<std::int64_t>& replicas,
            const policy::Settings& settings);
  bool plan_again(Hold& hold, const policy::Settings& settings);

  // Moves holds off nodes whose room has gone, and says whether any moved.
  bool repair(const policy::Settings& settings);
  void room_changed() { may_need_repair_ = true; }

  Hold& at(HoldId id) { return holds_.at(id); }
  Hold* claimed_by(const std::string& lease);
  const std::map<HoldId, Hold>& all() const { return holds_; }
  const std::set<HoldId>& open() const { return open_; }
  const std::set<HoldId>& of_owner(const std::string& owner) const;
  Resources held_by(const std::string& owner) const;

  std::vector<SavedHold> save() const;
  void restore(const std::vector<SavedHold>& saved, HoldId last, const Overcommit& overcommit);
  HoldId last_id() const { return last_id_; }

 private:
  struct Owner {
    std::set<HoldId> holds;
    Resources held;
  };

  Hold& insert(HoldId id, Time made, Order order, const Overcommit& overcommit);
  void erase(HoldId id);
  void count_room(const Hold& hold, const std::vector<Spot>& spots, std::int64_t sign);
  void count_open(const Hold& hold, std::int64_t sign);
  void keep_within_bounds();

  Inventory& inventory_;
  std::vector<Outcome>& outcomes_;
  std::map<HoldId, Hold> holds_;
  std::set<HoldId> open_;
  std::set<HoldId> closed_;
  std::unordered_map<std::string, Owner> owners_;
  std::unordered_map<std::string, HoldId> claims_;
  HoldId last_id_ = 0;
  std::int64_t bytes_ = 0;
  bool may_need_repair_ = false;
  bool some_lack_room_ = false;
};

}  // namespace bidgate::cluster
