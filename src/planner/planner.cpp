// Turns pods, node types and today's nodes into a packing problem, and its answer into a plan.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "bidgate/model/input_error.h"
#include "bidgate/planner/plan.h"
#include "bidgate/policy/gpu_pool.h"
#include "bidgate/policy/placement.h"
#include "bidgate/policy/reserve.h"
#include "bidgate/text/strings.h"

namespace bidgate::planner {
namespace {

constexpr double kMaxSizeSets = 100'000;

// The dimensions after the nine of amounts. Each lets a node have one pod of an interconnect group.
constexpr std::size_t kGroupDimensions = 3;
constexpr std::size_t kFirstGroupDimension = packing::kDimensions - kGroupDimensions;

// Four dimensions count the pods without GPUs again, against what the reserves leave.
packing::Size size_of(const Resources& all, const Resources& without_gpus) {
  return {all.gpus,
          all.cpu_millis,
          all.memory_bytes,
          all.ephemeral_storage_bytes,
          all.pods,
          without_gpus.cpu_millis,
          without_gpus.memory_bytes,
          without_gpus.ephemeral_storage_bytes,
          without_gpus.pods};
}

bool holds_some_back(const packing::Bin& bin) {
  return !std::equal(&bin.capacity[1], &bin.capacity[5], &bin.capacity[5]);
}

std::int64_t gpus_for(const Service& service, const policy::NodeView& node,
                      const Hardware& hardware) {
  const policy::GpuPool pool = policy::gpu_pool(policy::count_cards(service, hardware), node);
  const std::int64_t gpus = pool.certain(pool.available);
  return service.interconnect_group.empty() ? gpus
                                            : std::min(gpus, node.devices.available_rdma_units());
}

// Visits every set of `count` of the sizes.
void choose(const std::vector<std::int64_t>& sizes, std::size_t from, std::size_t count,
            Sizes& chosen, const std::function<void()>& visit) {
  if (chosen.size() == count) return visit();
  for (; from + count <= sizes.size() + chosen.size(); ++from) {
    chosen.insert(sizes[from]);
    choose(sizes, from + 1, count, chosen, visit);
    chosen.erase(sizes[from]);
  }
}

}  // namespace

Planner::Planner(Catalog catalog, const Needs& needs, const policy::ClusterView& today,
                 const policy::Settings& settings)
    : catalog_(std::move(catalog)), settings_(settings) {
  offer_types(needs.daemon_sets, today);
  for (const Workload& workload : needs.workloads) {
    add_pods(workload, false);
    if (pods_ > kMaxPods || shapes_.size() > kMaxShapes) {
      throw InputError(fmt::format("{}: a plan is limited to {} pods, of {} different sizes",
                                   text::printable(workload.name), kMaxPods, kMaxShapes));
    }
  }
  add_declined(needs);
  note_assumptions();

  for (std::size_t at = 0; at < catalog_.size(); ++at) {
    add_bin(rooms_[at], catalog_[at].usd_per_hour,
            [&](const Service& service) { return can_run(catalog_[at], service); });
  }
  add_free_room(today);

  const bool reserving = std::ranges::any_of(problem_.bins, holds_some_back);
  for (const Shape& shape : shapes_) {
    const bool held_back = reserving && shape.request.gpus == 0;
    problem_.items.push_back(
        {size_of(shape.request, held_back ? shape.request : Resources{}), shape.service.count});
  }
  keep_groups_apart();
}

void Planner::offer_types(const std::vector<DaemonSet>& daemon_sets,
                          const policy::ClusterView& today) {
  NewNodeLabels labels(catalog_);
  std::set<std::string_view> nowhere;
  for (const DaemonSet& one : daemon_sets) nowhere.insert(one.id);
  policy::ClusterView offered;
  offered.demand = today.demand;
  offered.forecasts = today.forecasts;
  offered.nodes.resize(catalog_.size());
  for (policy::NodeId id = 0; id < catalog_.size(); ++id) {
    const NodeType& type = catalog_[id];
    Resources& taken = daemon_sets_.emplace_back();
    for (const DaemonSet& one : daemon_sets) {
      if (labels.match(one.nodes, type) && has_cards_for(type, one.pod)) {
        taken += replica_request(one.pod, {});
        nowhere.erase(one.id);
      }
    }
    policy::describe_node(offered, id, {{}, Exclusion::None, type.allocatable, type.hardware});
    offered.nodes[id].used = taken;
  }
  const policy::Rooms rooms(offered, settings_.reserve);
  for (const policy::NodeView& node : offered.nodes) rooms_.push_back(rooms.of(node));
  notes_ = labels.assumptions();
  if (nowhere.empty()) return;
  notes_.push_back(text::printable(
      fmt::format("These run on no type, so they take no room: {}.", fmt::join(nowhere, ", "))));
}

void Planner::add_free_room(const policy::ClusterView& today) {
  const policy::Rooms rooms(today, settings_.reserve);
  bool leaves_gpus = false;
  bool has_rdma = false;
  for (policy::NodeView node : today.nodes) {
    if (!node.eligible()) continue;
    node.forget_holds();  // Most bids lose.
    has_rdma = has_rdma || node.devices.allocatable.rdma_units > 0;
    const Hardware& hardware = today.hardware[node.hardware];
    const policy::Room room = rooms.of(node);
    // A bin has one count of GPUs, which must hold for every pod that it takes.
    std::int64_t gpus = room.available.gpus;
    add_bin(room, {}, [&](const Service& service) {
      if (!policy::suits(hardware, service)) return false;
      if (service.gpus == 0) return true;
      const std::int64_t usable = gpus_for(service, node, hardware);
      if (usable >= service.gpus) gpus = std::min(gpus, usable);
      return usable >= service.gpus;
    });
    problem_.bins.back().capacity[0] = gpus;
    leaves_gpus = leaves_gpus || gpus < room.available.gpus;
  }
  if (leaves_gpus) {
    notes_.emplace_back(
        "Some of today's nodes mix GPUs, or are short of RDMA units. Only as many of their GPUs "
        "count as any pod can be sure of.");
  }
  const auto grouped = [](const Shape& shape) { return !shape.service.interconnect_group.empty(); };
  if (!today.nodes.empty() && !has_rdma && std::ranges::any_of(shapes_, grouped)) {
    notes_.emplace_back(
        "Interconnect groups get new nodes, since today's show no RDMA units. --cluster reads "
        "those, and --url does not.");
  }
}

template <typename Suits>
void Planner::add_bin(const policy::Room& room, Decimal price, Suits suits) {
  packing::Bin bin{size_of(room.available, room.open_to_cpu_orders()), price, {}};
  std::fill(bin.capacity.begin() + kFirstGroupDimension, bin.capacity.end(), 1);
  const bool has_reserve = room.per_gpu != Resources{};
  for (std::size_t at = 0; at < shapes_.size(); ++at) {
    const Shape& shape = shapes_[at];
    if (!shape.request.fits_in(room.available)) continue;
    if (suits(shape.service) && !(has_reserve && strands_gpus(room, shape))) continue;
    bin.refuses.resize(shapes_.size());
    bin.refuses[at] = true;
  }
  problem_.bins.push_back(std::move(bin));
}

// Replicas of one order share a node, so several may pass the rule where one alone would not.
bool Planner::strands_gpus(const policy::Room& room, const Shape& shape) const {
  if (room.per_gpu == Resources{}) return false;
  const Decimal most = settings_.reserve.per_idle_gpu.max_stranded_per_gpu;
  const std::int64_t fit = copies_that_fit(shape.request, room.available, shape.together);
  return fit > 0 && !policy::strands_few_gpus(room, shape.request, most) &&
         !policy::strands_few_gpus(room, shape.request * fit, most);
}

void Planner::keep_groups_apart() {
  std::int64_t most_gpus = 0;
  for (const packing::Bin& bin : problem_.bins) most_gpus = std::max(most_gpus, bin.capacity[0]);
  std::map<std::string_view, std::vector<std::size_t>> groups;
  for (std::size_t at = 0; at < shapes_.size(); ++at) {
    const std::string& group = shapes_[at].service.interconnect_group;
    if (!group.empty()) groups[group].push_back(at);
  }

  std::size_t kept_apart = 0;
  for (const auto& [name, members] : groups) {
    const bool alone = members.size() == 1 && shapes_[members[0]].service.count == 1;
    const auto too_large_to_share = [&](std::size_t at) {
      return 2 * shapes_[at].request.gpus > most_gpus;
    };
    if (alone || std::ranges::all_of(members, too_large_to_share)) continue;
    if (kept_apart == kGroupDimensions) {
      looser_items_ = problem_.items;
      notes_.push_back(fmt::format(
          "The plan puts at most {} interconnect groups on a node. Its lower bound allows more.",
          kGroupDimensions));
    }
    const std::size_t dimension = kFirstGroupDimension + kept_apart++ % kGroupDimensions;
    for (const std::size_t at : members) problem_.items[at].size.at(dimension) = 1;
  }
}

Plan Planner::cheapest() const {
  SizedPlan result = plan_with(all_sizes(), std::nullopt);
  if (!result.plan) throw InputError(result.problem);
  return std::move(*result.plan);
}

SizedPlan Planner::with_sizes(const Sizes& sizes) const {
  const Sizes known = all_sizes();
  for (const std::int64_t size : sizes) {
    if (known.contains(size)) continue;
    throw InputError(fmt::format("the catalogue has no type of {} CPU: its sizes are {}",
                                 format_cpus(size), describe(known)));
  }
  return plan_with(sizes, std::nullopt);
}

SizedPlan Planner::best_sizes(std::size_t count,
                              const std::function<void(double)>& progress) const {
  const Sizes known = all_sizes();
  const Plan unrestricted = cheapest();
  count = std::min(count, known.size());
  double sets = 1;
  for (std::size_t at = 0; at < count; ++at) {
    sets = sets * static_cast<double>(known.size() - at) / static_cast<double>(at + 1);
  }
  if (sets > kMaxSizeSets) {
    throw InputError(
        fmt::format("there are {:.0f} sets of {} of the catalogue's {} sizes, and at "
                    "most {:.0f} can be compared",
                    sets, count, known.size(), kMaxSizeSets));
  }

  SizedPlan best{{}, {}, fmt::format("no {} of the sizes hold every pod", count)};
  Sizes chosen;
  double tried = 0;
  choose({known.rbegin(), known.rend()}, 0, count, chosen, [&] {
    progress(++tried / sets);
    if (best.plan && best.plan->usd_per_hour <= unrestricted.lower_bound) return;
    SizedPlan one =
        plan_with(chosen, best.plan ? std::optional(best.plan->usd_per_hour) : std::nullopt);
    if (one.plan && (!best.plan || one.plan->usd_per_hour < best.plan->usd_per_hour)) {
      best = std::move(one);
    }
  });
  // A size that the plan does not use is no recommendation.
  std::erase_if(best.sizes, [&](std::int64_t size) {
    return std::ranges::none_of(best.plan->nodes, [&](const Plan::Purchase& purchase) {
      return std::ranges::find(catalog_, purchase.type, &NodeType::name)->size_cpu_millis == size;
    });
  });
  return best;
}

SizedPlan Planner::plan_with(const Sizes& sizes, std::optional<Decimal> give_up_at) const {
  packing::Problem problem{problem_.items, {}};
  std::vector<std::size_t> bins;
  for (std::size_t bin = 0; bin < problem_.bins.size(); ++bin) {
    if (bin < catalog_.size() && !sizes.contains(catalog_[bin].size_cpu_millis)) continue;
    bins.push_back(bin);
    problem.bins.push_back(problem_.bins[bin]);
  }
  packing::Packing packing = packing::pack(problem, give_up_at);
  if (packing.homeless) return {sizes, {}, why_homeless(shapes_[*packing.homeless], sizes)};
  if (!looser_items_.empty()) {
    problem.items = looser_items_;
    packing.lower_bound = packing::pack(problem, give_up_at).lower_bound;
  }
  return {sizes, describe_packing(packing, bins), {}};
}

Sizes Planner::all_sizes() const {
  Sizes sizes;
  for (const NodeType& type : catalog_) sizes.insert(type.size_cpu_millis);
  return sizes;
}

}  // namespace bidgate::planner
