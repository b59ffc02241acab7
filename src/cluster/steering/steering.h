#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>

#include "holds/claims.h"
#include "node_filter.h"
#include "updates.h"

namespace bidgate::cluster {

// Picks the node that each new lease pod should prefer.
class Steering {
 public:
  struct Choice {
    std::optional<NodeId> node;
    bool wait = false;
  };

  Steering(Inventory& inventory, HoldBook& book, Claims& claims, Updates& updates)
      : inventory_(inventory), book_(book), claims_(claims), updates_(updates) {}

  Choice steer(const Pod& pod, bool dry_run, const policy::Settings& settings, Time now);

  // The watch has delivered a pod that may have been steered, so the inventory now counts it.
  void arrived(const Pod& pod);

 private:
  // A pod that was steered, and has not come through the watch. Replicas are admitted in a burst,
  // so later ones must see it. Bids must not: it may never be created.
  struct Admitted : Neighbour {
    Resources request;  // Nothing if a hold or a vacancy keeps its room.
    Devices devices;
    Time at;
  };

  struct Asked {
    const Pod& pod;
    bool dry_run;
    const policy::Settings& settings;
    Time now;
    NodeFilter filter;
  };

  enum class Keep : std::uint8_t { TheRules, WhatCanBeKept };

  NodeFilter filter_for(const Pod& pod, Time now, std::string_view replaced = {}) const;
  void admit(const Asked& asked, NodeId node, bool has_room_kept);
  std::optional<NodeId> follow_hold(const Asked& asked);
  Choice go_back(const Asked& asked);
  Choice take_over(const Asked& asked, Vacancy& vacancy);
  Choice join_replicas(const Asked& asked);
  std::vector<Card> cards_of_replicas(const Pod& pod);
  bool waits_for_the_watch(const Asked& asked);
  // With one of `cards`, if there are any. It notes the pod as admitted there.
  std::optional<NodeId> best_node(const Asked& asked, const std::vector<Card>& cards, Keep keep);

  Inventory& inventory_;
  HoldBook& book_;
  Claims& claims_;
  Updates& updates_;
  std::deque<Admitted> admitted_;
  std::map<std::pair<std::string, ReplicaGroup>, Time> waiting_since_;
};

}  // namespace bidgate::cluster
