#pragma once

#include <deque>
#include <optional>
#include <string>

#include "claims.h"

namespace bidgate::cluster {

// Picks the node that each new lease pod should prefer.
class Steering {
 public:
  Steering(Inventory& inventory, HoldBook& book, Claims& claims)
      : inventory_(inventory), book_(book), claims_(claims) {}

  std::optional<NodeId> steer(const Pod& pod, bool dry_run, const policy::Settings& settings,
                              Time now);

  // The watch has delivered a pod that may have been steered, so the inventory now counts it.
  void arrived(const Pod& pod);

 private:
  // A pod without a hold that was steered, and has not come through the watch. Replicas are
  // admitted in a burst, so later ones must see it. Bids must not: it may never be created.
  struct Admitted {
    std::string lease;
    std::string node;
    Resources request;
    Time at;
  };

  std::optional<NodeId> follow_hold(const Pod& pod, bool dry_run, const policy::Settings& settings);
  std::optional<NodeId> best_node(const Pod& pod, const policy::Settings& settings, Time now);

  Inventory& inventory_;
  HoldBook& book_;
  Claims& claims_;
  std::deque<Admitted> admitted_;
};

}  // namespace bidgate::cluster
