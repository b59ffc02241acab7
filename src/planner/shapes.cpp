// Sorts the demand into shapes, and leaves out the declined orders that would spoil a plan.

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "bidgate/planner/plan.h"
#include "bidgate/text/strings.h"

namespace bidgate::planner {
namespace {

constexpr std::int64_t kOutliersNamed = 5;
// An order that needs more nodes is large, and is judged against the demand that is not.
constexpr double kUsualNodes = 8;
constexpr double kMostTimesTheUsual = 2;
// No order for more is believed, whatever else there is.
constexpr double kMostNodes = 100;

std::int64_t replicas_of(const DeclinedOrder& order) {
  std::int64_t replicas = 0;
  for (const Service& service : order.services) replicas += service.count;
  return replicas;
}

std::string scoped_group(const Workload& workload) {
  const std::string& group = workload.service.interconnect_group;
  return group.empty() ? group : group + " " + workload.scope;
}

}  // namespace

Planner::Shape Planner::shape_of(const Workload& workload) const {
  const Service& service = workload.service;
  Shape shape{workload.name, service, replica_request(service, settings_.overcommit),
              service.interconnect_group.empty() ? service.count : 1};
  shape.service.interconnect_group = scoped_group(workload);
  return shape;
}

void Planner::add_pods(const Workload& workload, bool declined) {
  const Service& service = workload.service;
  pods_ += service.count;
  std::vector<std::string> classes;
  for (const Volume& volume : service.volumes) {
    if (volume.persistent()) classes.push_back(volume.storage_class);
  }
  const Resources request = replica_request(service, settings_.overcommit);
  const std::string group = scoped_group(workload);
  const auto key = std::tie(request, service.cards, classes, service.architecture, group, declined);
  if (const auto known = shape_index_.find(key); known != shape_index_.end()) {
    Shape& shape = shapes_[known->second];
    shape.service.count += service.count;
    if (!declined && group.empty()) shape.together += service.count;
  } else {
    shape_index_.emplace(key, shapes_.size());
    shapes_.push_back(shape_of(workload));
  }
}

// Nothing if it fits no type.
std::optional<Planner::Footprint> Planner::footprint_of(const Shape& shape) const {
  constexpr double kNever = std::numeric_limits<double>::infinity();
  Footprint least{kNever, kNever};
  const std::int64_t most_on_a_node = shape.service.interconnect_group.empty() ? kMaxPods : 1;
  for (std::size_t at = 0; at < catalog_.size(); ++at) {
    const policy::Room& room = rooms_[at];
    const Resources open = shape.request.gpus > 0 ? room.available : room.open_to_cpu_orders();
    const std::int64_t copies = copies_that_fit(shape.request, open, most_on_a_node);
    if (copies == 0 || !can_run(catalog_[at], shape.service) || strands_gpus(room, shape)) continue;
    const double nodes = static_cast<double>(shape.service.count) / static_cast<double>(copies);
    least = {std::min(least.nodes, nodes),
             std::min(least.cost, nodes * static_cast<double>(catalog_[at].usd_per_hour.attos()))};
  }
  return least.nodes < kNever ? std::optional(least) : std::nullopt;
}

void Planner::add_declined(const Needs& needs) {
  if (needs.declined.empty()) return;
  const auto leave_out = [&](const std::string& why) {
    if (++orders_left_out_ <= kOutliersNamed) notes_.push_back("Left out: " + why + ".");
  };
  const auto workloads_of = [&](const DeclinedOrder& order) {
    const std::string scope = fmt::format("declined {}", &order - needs.declined.data());
    std::vector<Workload> workloads;
    workloads.reserve(order.services.size());
    for (const Service& service : order.services) workloads.push_back({order.name, service, scope});
    return workloads;
  };

  struct Candidate {
    const DeclinedOrder* order;
    Footprint footprint;
  };
  std::vector<Candidate> candidates;
  for (const DeclinedOrder& order : needs.declined) {
    Footprint sum;
    const auto fits = [&](const Workload& workload) {
      const Shape shape = shape_of(workload);
      const std::optional<Footprint> part = footprint_of(shape);
      if (!part) leave_out(why_homeless(shape, all_sizes()));
      if (part) sum = {sum.nodes + part->nodes, sum.cost + part->cost};
      return part.has_value();
    };
    if (std::ranges::all_of(workloads_of(order), fits)) candidates.push_back({&order, sum});
  }

  // The smallest come first, so that they get the room under the limits, and set the yardstick.
  std::ranges::stable_sort(candidates, {},
                           [](const Candidate& one) { return one.footprint.nodes; });
  double usual_cost = 0;
  for (const Shape& shape : shapes_) usual_cost += footprint_of(shape).value_or(Footprint{}).cost;
  for (const auto& [order, footprint] : candidates) {
    const std::int64_t replicas = replicas_of(*order);
    const bool usual = footprint.nodes <= kUsualNodes || usual_cost == 0;
    std::string cause;
    if (footprint.nodes > kMostNodes) {
      cause = fmt::format("would need more than {:.0f} nodes", kMostNodes);
    } else if (!usual && footprint.cost > kMostTimesTheUsual * usual_cost) {
      cause = "would dominate the plan";
    } else if (pods_ + replicas > kMaxPods ||
               shapes_.size() + order->services.size() > kMaxShapes) {
      cause = fmt::format("is past a plan's limit of {} pods, of {} sizes", kMaxPods, kMaxShapes);
    } else {
      if (usual) usual_cost += footprint.cost;
      for (const Workload& workload : workloads_of(*order)) add_pods(workload, true);
      continue;
    }
    leave_out(
        fmt::format("{} of {} {}", text::printable(order->name), counted(replicas, "pod"), cause));
  }

  orders_left_out_ += needs.unread_orders;
  if (orders_left_out_ > 0) {
    notes_.push_back(fmt::format("Orders left out: {}.", orders_left_out_));
  }
}

}  // namespace bidgate::planner
