#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>

#include "holds/claims.h"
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
  // A pod without a hold that was steered, and has not come through the watch. Replicas are
  // admitted in a burst, so later ones must see it. Bids must not: it may never be created.
  struct Admitted {
    std::string lease;
    ReplicaGroup group = 0;
    std::string node;
    Resources request;
    Time at;
  };

  struct Asked {
    const Pod& pod;
    bool dry_run;
    const policy::Settings& settings;
    Time now;
  };

  enum class Keep : std::uint8_t { TheRules, WhatCanBeKept };

  std::optional<NodeId> follow_hold(const Pod& pod, bool dry_run, const policy::Settings& settings);
  Choice go_back(const Pod& pod, Time now);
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
