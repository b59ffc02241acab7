// A packing, or the lack of one, in terms of pods and nodes.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "bidgate/planner/plan.h"
#include "bidgate/policy/placement.h"
#include "bidgate/text/strings.h"

namespace bidgate::planner {
namespace {

template <typename Items, typename Name>
std::string join(const Items& items, std::string_view between, Name name) {
  std::string text;
  for (const auto& item : items) text.append(text.empty() ? "" : between).append(name(item));
  return text;
}

// Ten million large nodes would overflow a plain sum.
void add_times(Resources& sum, const Resources& each, std::int64_t times) {
  for (const Resource resource : kAllResources) {
    sum[resource] = static_cast<std::int64_t>(
        std::min<Int128>(sum[resource] + Int128{each[resource]} * times, INT64_MAX));
  }
}

// "7 CPU, 23.28Gi of memory and 1 GPU".
std::string describe_request(const Resources& request) {
  std::vector<Resource> shown{Resource::Cpu, Resource::Memory};
  if (request.ephemeral_storage_bytes > 0) shown.push_back(Resource::EphemeralStorage);
  if (request.gpus > 0) shown.push_back(Resource::Gpu);
  std::string text =
      join(shown, ", ", [&](Resource resource) { return describe(resource, request[resource]); });
  return text.replace(text.rfind(", "), 2, " and ");
}

// What a plan takes for granted when it lets a type run a service.
struct Assumption {
  bool (*made)(const NodeType&, const Service&);
  std::string_view words;
};

constexpr std::array kAssumptions{
    Assumption{[](const NodeType& type, const Service& service) {
                 return service.gpus > 0 && !service.cards.empty() && type.allocatable.gpus > 0 &&
                        !policy::accepts(service, type.hardware.cards.front().card);
               },
               "leaves out gpu_ram or gpu_interface, it is taken to have what the pods name"},
    Assumption{
        [](const NodeType& type, const Service& service) {
          return !service.interconnect_group.empty() && !type.interconnect;
        },
        "leaves out `interconnect`, it is taken to have the RDMA adapters that the pods need"},
    Assumption{[](const NodeType& type, const Service& service) {
                 return !service.architecture.empty() && type.architecture.empty();
               },
               "leaves out `arch`, it is taken to be amd64"},
    Assumption{[](const NodeType& type, const Service& service) {
                 return service.architecture.empty() && type.architecture == "arm64";
               },
               "is arm64, pods that name no architecture are taken to run on it"}};

}  // namespace

std::string describe(const Sizes& sizes) {
  return join(sizes, "/", format_cpus);
}

Plan Planner::describe_packing(const packing::Packing& packing,
                               const std::vector<std::size_t>& bins) const {
  Plan plan{.usd_per_hour = packing.cost, .lower_bound = packing.lower_bound};
  std::map<std::size_t, std::map<std::map<Resources, std::int64_t>, std::int64_t>> by_type;
  for (const packing::Filled& filled : packing.filled) {
    const std::size_t bin = bins[filled.bin];
    std::map<Resources, std::int64_t> pods;
    Resources load;
    for (const auto& [shape, count] : filled.pattern) {
      pods[shapes_[shape].request] += count;
      load += shapes_[shape].request * count;
    }
    if (bin >= catalog_.size()) {
      plan.pods_in_free_room += load.pods;
      continue;
    }
    load += daemon_sets_[bin];
    by_type[bin][pods] += filled.copies;
    Resources allocatable = catalog_[bin].allocatable;
    if (allocatable.ephemeral_storage_bytes == kMaxAmount) {
      allocatable.ephemeral_storage_bytes = load.ephemeral_storage_bytes = 0;
    }
    add_times(plan.requested, load, filled.copies);
    add_times(plan.allocatable, allocatable, filled.copies);
  }
  for (const auto& [type, layouts] : by_type) {
    Plan::Purchase& purchase = plan.nodes.emplace_back(Plan::Purchase{catalog_[type].name});
    for (const auto& [pods, nodes] : layouts) {
      purchase.count += nodes;
      purchase.layouts.push_back({nodes, {pods.rbegin(), pods.rend()}});
    }
    purchase.usd_per_hour = catalog_[type].usd_per_hour * purchase.count;
    std::ranges::stable_sort(purchase.layouts, std::greater{}, &Plan::Layout::nodes);
  }
  return plan;
}

void Planner::note_assumptions() {
  std::set<Service> kinds;  // The shapes, but for their amounts.
  for (const Shape& shape : shapes_) {
    const Service& service = shape.service;
    kinds.insert({.gpus = std::min<std::int64_t>(service.gpus, 1),
                  .cards = service.cards,
                  .architecture = service.architecture,
                  .interconnect_group = service.interconnect_group.empty() ? "" : "any"});
  }
  for (const Assumption& assumption : kAssumptions) {
    const auto type = std::ranges::find_if(catalog_, [&](const NodeType& one) {
      return std::ranges::any_of(kinds, [&](const Service& kind) {
        return assumption.made(one, kind) && can_run(one, kind);
      });
    });
    if (type == catalog_.end()) continue;
    notes_.push_back(
        fmt::format("Where a type such as {} {}.", text::in_quotes(type->name), assumption.words));
  }
}

std::string Planner::why_homeless(const Shape& shape, const Sizes& sizes) const {
  const Service& service = shape.service;
  const Resources& request = shape.request;

  Resources most;
  bool has_card = false;
  bool has_cpus = false;
  bool has_interconnect = false;
  bool has_room = false;
  for (std::size_t at = 0; at < catalog_.size(); ++at) {
    const NodeType& type = catalog_[at];
    if (!sizes.contains(type.size_cpu_millis) || !has_cards_for(type, service)) continue;
    has_card = true;
    if (!has_cpus_for(type, service)) continue;
    has_cpus = true;
    if (!has_interconnect_for(type, service)) continue;
    has_interconnect = true;
    const Resources room = (type.allocatable - daemon_sets_[at]).at_least_zero();
    has_room = has_room || request.fits_in(room);
    most = most.at_least(room);
  }

  const char* such = request.gpus > 0 ? " with such GPUs" : "";
  std::string cause = "no type has all of that at once";
  const auto lacking = std::ranges::find_if(
      kAllResources, [&](Resource resource) { return request[resource] > most[resource]; });
  if (!has_card) {
    const std::string cards =
        join(service.cards, " or ", [](const Card& card) { return describe(card); });
    cause = cards.empty() ? "no type has a GPU" : "no type has the GPU it names: " + cards;
  } else if (!has_cpus) {
    cause = fmt::format("no type{} has `arch: {}`", such, service.architecture);
  } else if (!has_interconnect) {
    cause = "no type with such GPUs has `interconnect: true`";
  } else if (has_room) {
    cause = "the config's GPU reserve or update headroom keeps it off every type that it fits";
  } else if (lacking != kAllResources.end()) {
    cause = fmt::format("the most that a type{} offers is {}", such,
                        describe(*lacking, most[*lacking]));
  }
  const bool has_free_room = problem_.bins.size() > catalog_.size();
  return text::printable(
      fmt::format("{}: a pod of {} fits no node type{}{}: {}", shape.name,
                  describe_request(request), sizes == all_sizes() ? "" : " of these sizes",
                  has_free_room ? ", and not all fit the free room" : "", cause));
}

}  // namespace bidgate::planner
