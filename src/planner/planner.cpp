// Turns pods, node types and today's nodes into a packing problem, and its answer into a plan.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "bidgate/model/input_error.h"
#include "bidgate/planner/plan.h"
#include "bidgate/policy/placement.h"
#include "bidgate/policy/reserve.h"
#include "bidgate/text/strings.h"

namespace bidgate::planner {
namespace {

constexpr std::size_t kMaxShapes = 20'000;
constexpr std::int64_t kMaxPods = 10'000'000;
constexpr std::size_t kMisfitsNamed = 5;
constexpr double kMaxSizeSets = 100'000;

// The last four dimensions count the pods without GPUs again, against what the reserves leave.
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

// Replicas of one order share a node, so several may pass the rule where one alone would not.
bool would_strand_gpus(const policy::Room& room, const Resources& request, std::int64_t count,
                       const policy::GpuReserve& reserve) {
  const std::int64_t fit = copies_that_fit(request, room.available, count);
  return fit > 0 && !policy::strands_few_gpus(room, request, reserve.max_stranded_per_gpu) &&
         !policy::strands_few_gpus(room, request * fit, reserve.max_stranded_per_gpu);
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
    : catalog_(std::move(catalog)), on_every_node_(needs.on_every_node) {
  using Key = std::tuple<Resources, std::vector<Card>, std::vector<std::string>, bool>;
  std::map<Key, std::size_t, std::less<>> index;
  std::vector<std::string> classes;
  std::int64_t pods = 0;
  for (const auto& [name, service, optional] : needs.workloads) {
    classes.clear();
    for (const Volume& volume : service.volumes) {
      if (volume.persistent()) classes.push_back(volume.storage_class);
    }
    const Resources request = replica_request(service, settings.overcommit);
    const auto key = std::tie(request, service.cards, classes, optional);
    if (const auto known = index.find(key); known != index.end()) {
      shapes_[known->second].service.count += service.count;
    } else {
      index.emplace(key, shapes_.size());
      shapes_.push_back({name, service, request, optional});
    }
    pods += service.count;
    if (pods > kMaxPods || shapes_.size() > kMaxShapes) {
      throw InputError(fmt::format("{}: a plan is limited to {} pods, of {} different sizes",
                                   text::printable(name), kMaxPods, kMaxShapes));
    }
  }

  policy::ClusterView offered;
  offered.demand = today.demand;
  offered.forecasts = today.forecasts;
  offered.nodes.resize(catalog_.size());
  for (policy::NodeId id = 0; id < catalog_.size(); ++id) {
    policy::describe_node(offered, id,
                          {{}, Exclusion::None, catalog_[id].allocatable, catalog_[id].hardware});
    offered.nodes[id].used = on_every_node_;
  }
  add_bins(offered, settings, true);
  leave_out_misfits();
  note_unstated_cards();
  add_bins(today, settings, false);

  const bool reserving = std::ranges::any_of(problem_.bins, [](const packing::Bin& bin) {
    return !std::equal(bin.capacity.end() - 4, bin.capacity.end(), bin.capacity.begin() + 1);
  });
  for (const Shape& shape : shapes_) {
    const bool held_back = reserving && shape.request.gpus == 0;
    problem_.items.push_back(
        {size_of(shape.request, held_back ? shape.request : Resources{}), shape.service.count});
  }
}

void Planner::add_bins(const policy::ClusterView& view, const policy::Settings& settings,
                       bool for_sale) {
  const policy::Rooms rooms(view, settings.reserve);
  for (std::size_t id = 0; id < view.nodes.size(); ++id) {
    policy::NodeView node = view.nodes[id];
    if (!node.eligible()) continue;
    node.forget_holds();  // Most bids lose.
    const policy::Room room = rooms.of(node);
    packing::Bin bin{size_of(room.available, room.open_to_cpu_orders()),
                     for_sale ? catalog_[id].usd_per_hour : Decimal(),
                     {}};
    const bool has_reserve = room.per_gpu != Resources{};
    for (std::size_t at = 0; at < shapes_.size(); ++at) {
      const Shape& shape = shapes_[at];
      if (!shape.request.fits_in(room.available)) continue;
      // Persistent storage is not on the node, so a new one needs only a label for it.
      const bool suits = for_sale ? has_cards_for(catalog_[id], shape.service)
                                  : policy::suits(view.hardware[node.hardware], shape.service);
      if (suits && !(has_reserve && would_strand_gpus(room, shape.request, shape.service.count,
                                                      settings.reserve.per_idle_gpu))) {
        continue;
      }
      bin.refuses.resize(shapes_.size());
      bin.refuses[at] = true;
    }
    problem_.bins.push_back(std::move(bin));
  }
}

void Planner::leave_out_misfits() {
  std::size_t left_out = 0;
  for (std::size_t at = 0; at < shapes_.size(); ++at) {
    Shape& shape = shapes_[at];
    const packing::Size size =
        size_of(shape.request, shape.request.gpus == 0 ? shape.request : Resources{});
    const auto takes_it = [&](const packing::Bin& bin) {
      return bin.allows(at) && std::ranges::equal(size, bin.capacity, std::less_equal{});
    };
    if (!shape.optional || std::ranges::any_of(problem_.bins, takes_it)) continue;
    if (++left_out == shapes_.size()) throw InputError(why_homeless(at, all_sizes()));
    if (left_out <= kMisfitsNamed)
      notes_.push_back("Left out: " + why_homeless(at, all_sizes()) + ".");
    shape.service.count = 0;
  }
  if (left_out > kMisfitsNamed) {
    notes_.push_back(fmt::format("Other sizes left out: {}.", left_out - kMisfitsNamed));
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
  const packing::Packing packing = packing::pack(problem, give_up_at);
  if (packing.homeless) return {sizes, {}, why_homeless(*packing.homeless, sizes)};
  return {sizes, describe_packing(packing, bins), {}};
}

Sizes Planner::all_sizes() const {
  Sizes sizes;
  for (const NodeType& type : catalog_) sizes.insert(type.size_cpu_millis);
  return sizes;
}

}  // namespace bidgate::planner
