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

}  // namespace

Planner::Shape Planner::shape_of(const Workload& workload, bool declined) const {
  Shape shape{workload.name, workload.service,
              replica_request(workload.service, settings_.overcommit), workload.service.count,
              declined};
  if (std::string& group = shape.service.interconnect_group; !group.empty()) {
    group += " " + workload.scope;
    shape.together = 1;
  }
  return shape;
}

void Planner::add_shape(Shape shape) {
  const Service& service = shape.service;
  pods_ += service.count;
  std::vector<std::string> classes;
  for (const Volume& volume : service.volumes) {
    if (volume.persistent()) classes.push_back(volume.storage_class);
  }
  const auto [known, is_new] =
      shape_index_.try_emplace({shape.request, service.cards, std::move(classes),
                                service.architecture, service.interconnect_group, shape.declined},
                               shapes_.size());
  if (is_new) return shapes_.push_back(std::move(shape));
  Shape& same = shapes_[known->second];
  same.service.count += service.count;
  if (!shape.declined && service.interconnect_group.empty()) same.together += shape.together;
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
  const auto shapes_of = [&](const DeclinedOrder& order) {
    const std::string scope = fmt::format("declined {}", &order - needs.declined.data());
    std::vector<Shape> shapes;
    for (const Service& service : order.services) {
      shapes.push_back(shape_of({order.name, service, scope}, true));
    }
    return shapes;
  };

  struct Candidate {
    const DeclinedOrder* order;
    Footprint footprint;
  };
  std::vector<Candidate> candidates;
  for (const DeclinedOrder& order : needs.declined) {
    Footprint sum;
    const auto fits = [&](const Shape& shape) {
      const std::optional<Footprint> part = footprint_of(shape);
      if (!part) leave_out(why_homeless(shape, all_sizes()));
      if (part) sum = {sum.nodes + part->nodes, sum.cost + part->cost};
      return part.has_value();
    };
    if (std::ranges::all_of(shapes_of(order), fits)) candidates.push_back({&order, sum});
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
      for (Shape& shape : shapes_of(*order)) add_shape(std::move(shape));
      continue;
    }
    leave_out(fmt::format("{} of {} pod{} {}", text::printable(order->name), replicas,
                          replicas == 1 ? "" : "s", cause));
  }

  orders_left_out_ += needs.unread_orders;
  if (orders_left_out_ > 0) {
    notes_.push_back(fmt::format("Declined orders left out: {}.", orders_left_out_));
  }
}

}  // namespace bidgate::planner
