#include "first_fit.h"

#include <algorithm>
#include <tuple>

namespace bench {
namespace {

using namespace bidgate;

struct Type {
  Resources room;
  Decimal price;
  double rough_price = 0;
};

std::vector<Type> cheapest_first(const planner::Catalog& catalog) {
  std::vector<Type> types;
  for (const planner::NodeType& type : catalog) {
    types.push_back(
        {type.allocatable, type.usd_per_hour, static_cast<double>(type.usd_per_hour.attos())});
  }
  std::ranges::sort(types, {}, &Type::price);
  return types;
}

std::vector<Resources> largest_first(const planner::Needs& needs) {
  std::vector<Resources> pods;
  for (const planner::Workload& workload : needs.workloads) {
    pods.insert(pods.end(), static_cast<std::size_t>(workload.service.count),
                replica_request(workload.service, {}));
  }
  std::ranges::sort(pods, std::greater{}, [](const Resources& pod) {
    return std::tie(pod.gpus, pod.cpu_millis, pod.memory_bytes);
  });
  return pods;
}

}  // namespace

Decimal first_fit_best_value(const planner::Catalog& catalog, const planner::Needs& needs) {
  const std::vector<Type> types = cheapest_first(catalog);
  std::vector<Resources> rooms;
  std::vector<Resources> loads;
  for (const Resources& pod : largest_first(needs)) {
    const auto at = static_cast<std::size_t>(
        std::ranges::find_if(rooms, [&](const Resources& room) { return pod.fits_in(room); }) -
        rooms.begin());
    if (at == rooms.size()) {
      const Type* best = &types.front();
      double most = 0;
      for (const Type& type : types) {
        const double value =
            static_cast<double>(copies_that_fit(pod, type.room, type.room.pods)) / type.rough_price;
        if (value > most) most = value, best = &type;
      }
      rooms.push_back(best->room);
      loads.emplace_back();
    }
    rooms[at] -= pod;
    loads[at] += pod;
  }
  Decimal cost;
  for (const Resources& load : loads) {
    cost += std::ranges::find_if(types, [&](const Type& type) {
              return load.fits_in(type.room);
            })->price;
  }
  return cost;
}

Decimal first_fit_open_type(const planner::Catalog& catalog, const planner::Needs& needs) {
  struct OpenNode {
    Resources load;
    Resources most;  // Of any of its types, which rules most nodes out at a glance.
    std::vector<Type> types;
  };
  const auto take = [](OpenNode& node, const Resources& pod) {
    const Resources load = node.load + pod;
    const auto too_small = [&](const Type& type) { return !load.fits_in(type.room); };
    if (!load.fits_in(node.most) || std::ranges::all_of(node.types, too_small)) return false;
    node.load = load;
    if (std::erase_if(node.types, too_small) == 0) return true;
    node.most = {};
    for (const Type& type : node.types) {
      for (const Resource resource : kAllResources) {
        node.most[resource] = std::max(node.most[resource], type.room[resource]);
      }
    }
    return true;
  };

  const OpenNode empty{{}, Resources{1, 1, 1, 1, 1} * kMaxAmount, cheapest_first(catalog)};
  std::vector<OpenNode> nodes;
  for (const Resources& pod : largest_first(needs)) {
    if (std::ranges::none_of(nodes, [&](OpenNode& node) { return take(node, pod); })) {
      take(nodes.emplace_back(empty), pod);
    }
  }
  Decimal cost;
  for (const OpenNode& node : nodes) cost += node.types.front().price;
  return cost;
}

}  // namespace bench
