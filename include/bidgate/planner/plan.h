#pragma once

// Which nodes to buy.

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "bidgate/planner/catalog.h"
#include "bidgate/planner/packing.h"
#include "bidgate/planner/workload.h"
#include "bidgate/policy/cluster_view.h"
#include "bidgate/policy/reserve.h"

namespace bidgate::planner {

inline constexpr std::int64_t kHoursPerMonth = 730;

struct Plan {
  // Some new nodes of one type that hold the same pods.
  struct Layout {
    std::int64_t nodes = 0;
    std::vector<std::pair<Resources, std::int64_t>> pods;  // On each, by request.
  };

  struct Purchase {
    std::string type;
    std::int64_t count = 0;
    Decimal usd_per_hour;  // For all of them.
    std::vector<Layout> layouts;
  };

  std::vector<Purchase> nodes;  // In the catalogue's order.
  Decimal usd_per_hour;
  Decimal lower_bound;  // No plan costs less.
  std::int64_t pods_in_free_room = 0;
  // Of the new nodes, DaemonSets included. Ephemeral storage counts only where a type states it.
  Resources requested;
  Resources allocatable;
};

// Nodes' CPU counts, in thousandths.
using Sizes = std::set<std::int64_t>;

struct SizedPlan {
  Sizes sizes;
  std::optional<Plan> plan;
  std::string problem;  // Why there is no plan.
};

// Fit is judged by the policy's own rules, so with a reserve in the settings, a plan leaves it
// free.
class Planner {
 public:
  // `today` lends its free room, and may be empty. Throws InputError past the limits on demand.
  Planner(Catalog catalog, const Needs& needs, const policy::ClusterView& today,
          const policy::Settings& settings);

  // What its plans assume or leave out.
  const std::vector<std::string>& notes() const { return notes_; }
  std::int64_t orders_left_out() const { return orders_left_out_; }

  // Throws InputError, naming the pod and the cause, if one fits no type.
  Plan cheapest() const;

  // With only the types of these sizes. Throws InputError for a size that the catalogue lacks.
  SizedPlan with_sizes(const Sizes& sizes) const;

  // The cheapest plan with at most `count` sizes. `progress` is told the part done.
  SizedPlan best_sizes(std::size_t count, const std::function<void(double)>& progress) const;

 private:
  static constexpr std::size_t kMaxShapes = 20'000;
  static constexpr std::int64_t kMaxPods = 10'000'000;

  // Pods that are alike in all that decides where they fit.
  struct Shape {
    std::string name;
    Service service;  // The name of its interconnect group includes the scope.
    Resources request;
    std::int64_t together = 0;  // How many of them one order may put on a node.
  };
  using ShapeKey = std::tuple<Resources, std::vector<Card>, std::vector<std::string>, std::string,
                              std::string, bool>;

  // Roughly what some pods need of new nodes, in fractions of a node.
  struct Footprint {
    double nodes = 0;  // Of the types that hold the most.
    double cost = 0;   // On the types that are the best value.
  };

  // planner.cpp
  void offer_types(const std::vector<DaemonSet>& daemon_sets, const policy::ClusterView& today);
  void add_free_room(const policy::ClusterView& today);
  template <typename Suits>
  void add_bin(const policy::Room& room, Decimal price, Suits suits);
  void keep_groups_apart();
  bool strands_gpus(const policy::Room& room, const Shape& shape) const;
  SizedPlan plan_with(const Sizes& sizes, std::optional<Decimal> give_up_at) const;
  Sizes all_sizes() const;

  // shapes.cpp
  Shape shape_of(const Workload& workload) const;
  void add_pods(const Workload& workload, bool declined);
  void add_declined(const Needs& needs);
  std::optional<Footprint> footprint_of(const Shape& shape) const;

  // plan_words.cpp
  Plan describe_packing(const packing::Packing& packing,
                        const std::vector<std::size_t>& bins) const;
  void note_assumptions();
  std::string why_homeless(const Shape& shape, const Sizes& sizes) const;

  Catalog catalog_;
  policy::Settings settings_;
  std::vector<Resources> daemon_sets_;  // What they take from a node, by type.
  std::vector<policy::Room> rooms_;     // What they and the reserves leave, by type.
  std::vector<Shape> shapes_;
  std::map<ShapeKey, std::size_t, std::less<>> shape_index_;
  std::int64_t pods_ = 0;
  packing::Problem problem_;  // Its first bins are the catalogue's types.
  // If its items keep more pods apart than they must, those that give the lower bound.
  std::vector<packing::Item> looser_items_;
  std::vector<std::string> notes_;
  std::int64_t orders_left_out_ = 0;
};

// "4/16/64".
std::string describe(const Sizes& sizes);

}  // namespace bidgate::planner
