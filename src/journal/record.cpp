#include "bidgate/journal/record.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

namespace bidgate::journal {
namespace {

constexpr std::size_t kMaxSizes = 24;

std::int64_t rounded(std::int64_t amount, std::int64_t unit) {
  return (amount + unit / 2) / unit;
}

void add(SizeUse& sum, std::int64_t nodes, const Resources& allocatable,
         const Resources& requested) {
  sum.nodes += nodes;
  sum.allocatable += allocatable;
  sum.requested += requested;
}

// "a100", or "a100 and h100".
std::string models_on(const Hardware& hardware) {
  std::set<std::string_view> models;
  for (const InstalledCards& cards : hardware.cards) models.insert(cards.card.model);
  return fmt::to_string(fmt::join(models, " and "));
}

}  // namespace

std::vector<Placed> by_name(const policy::Placement& placement, const policy::ClusterView& view) {
  std::vector<Placed> named;
  named.reserve(placement.size());
  for (const policy::Assignment& part : placement) {
    named.push_back({part.service, view.nodes[part.node].name, part.replicas});
  }
  return named;
}

std::vector<SizeUse> use_by_size(const policy::ClusterView& view) {
  std::vector<std::string> models(view.hardware.size());
  std::ranges::transform(view.hardware, models.begin(), models_on);
  std::map<NodeSize, SizeUse> by_size;
  for (const policy::NodeView& node : view.nodes) {
    if (!node.eligible()) continue;
    const NodeSize size{rounded(node.allocatable.cpu_millis, kMillisPerCpu),
                        rounded(node.allocatable.memory_bytes, kGibibyte), node.installed_gpus,
                        models[node.hardware]};
    add(by_size.try_emplace(size, SizeUse{size}).first->second, 1, node.allocatable, node.used);
  }
  std::vector<SizeUse> sizes;
  sizes.reserve(by_size.size());
  for (auto& [size, use] : by_size) sizes.push_back(std::move(use));
  if (sizes.size() <= kMaxSizes) return sizes;

  std::ranges::stable_sort(sizes, std::greater{}, &SizeUse::nodes);
  SizeUse rest;
  for (; sizes.size() >= kMaxSizes; sizes.pop_back()) {
    add(rest, sizes.back().nodes, sizes.back().allocatable, sizes.back().requested);
  }
  sizes.push_back(rest);
  return sizes;
}

}  // namespace bidgate::journal
