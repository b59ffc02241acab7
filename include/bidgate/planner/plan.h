#pragma once

// Which nodes to buy.

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "bidgate/planner/catalog.h"
#include "bidgate/planner/packing.h"
#include "bidgate/planner/workload.h"
#include "bidgate/policy/cluster_view.h"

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
  // `today` lends its free room, and may be empty. Throws InputError past the limits on demand,
  // and if every pod is left out.
  Planner(Catalog catalog, const Needs& needs, const policy::ClusterView& today,
          const policy::Settings& settings);

  // What its plans assume or leave out.
  const std::vector<std::string>& notes() const { return notes_; }

  // Throws InputError, naming the pod and the cause, if one fits no type.
  Plan cheapest() const;

  // With only the types of these sizes. Throws InputError for a size that the catalogue lacks.
  SizedPlan with_sizes(const Sizes& sizes) const;

  // The cheapest plan with at most `count` sizes. `progress` is told the part done.
  SizedPlan best_sizes(std::size_t count, const std::function<void(double)>& progress) const;

 private:
  // Pods that are alike in all that decides where they fit.
  struct Shape {
    std::string name;
    Service service;
    Resources request;
    bool optional = false;
  };

  void leave_out_misfits();
  void note_unstated_cards();
  void add_bins(const policy::ClusterView& view, const policy::Settings& settings, bool for_sale);
  SizedPlan plan_with(const Sizes& sizes, std::optional<Decimal> give_up_at) const;
  Plan describe_packing(const packing::Packing& packing,
                        const std::vector<std::size_t>& bins) const;
  std::string why_homeless(std::size_t shape, const Sizes& sizes) const;
  Sizes all_sizes() const;

  Catalog catalog_;
  Resources on_every_node_;
  std::vector<Shape> shapes_;
  packing::Problem problem_;  // Its first bins are the catalogue's types.
  std::vector<std::string> notes_;
};

// "4/16/64".
std::string describe(const Sizes& sizes);

}  // namespace bidgate::planner
