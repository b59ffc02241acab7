#include "bidgate/advice/unstrand.h"
#include "bidgate/policy/gpu_pool.h"
#include "bidgate/policy/price.h"
#include "shortage.h"

namespace bidgate::advice {

Shortage::Shortage(policy::NodeView node, const policy::ClusterView& view,
                   const policy::Rooms& rooms) {
  node.forget_holds();
  room_ = rooms.typical_of(node);
  room_.unsettled = nullptr;
  unsaleable_ = node.installed_gpus - node.allocatable.gpus +
                policy::unlabelled_gpus(node, view.hardware[node.hardware]);
}

std::int64_t Shortage::stranded(const Resources& given_back) const {
  const policy::GpuFraction lacking = policy::stranded_gpus(room_.after(given_back * -1));
  const std::int64_t whole = (lacking.numerator + lacking.denominator - 1) / lacking.denominator;
  return std::max<std::int64_t>(whole - unsaleable_, 0);
}

double gpus_stranded_by(const Resources& share, const policy::Room& room) {
  double most = 0;
  for (const Resource resource : kAllResources) {
    policy::Room alone = room;
    alone.per_gpu = {};
    alone.per_gpu[resource] = room.per_gpu[resource];
    most = std::max(most, policy::stranded_gpus(alone).approximate() -
                              policy::stranded_gpus(alone.after(share * -1)).approximate());
  }
  return most;
}

std::int64_t leasable_gpus(const policy::NodeView& node, const policy::ClusterView& view,
                           const policy::Rooms& rooms) {
  return Shortage(node, view, rooms).leasable();
}

std::vector<StrandedOn> stranded_nodes(const policy::ClusterView& view,
                                       const policy::Settings& settings) {
  const policy::Rooms rooms(view, settings.reserve);
  std::vector<StrandedOn> found;
  for (policy::NodeId id = 0; id < view.nodes.size(); ++id) {
    const policy::NodeView& node = view.nodes[id];
    if (!node.eligible() || node.installed_gpus == 0) continue;
    const Shortage shortage(node, view, rooms);
    if (shortage.stranded() == 0) continue;
    const Resources each = shortage.room().per_gpu + Resources{.gpus = 1};
    const Order typical{.services = {service_like(each, {view.hardware[node.hardware].cards})}};
    found.push_back(
        {id, shortage.stranded(), each, policy::estimated_usd_a_month(typical, settings)});
  }
  std::ranges::sort(found, {}, [&](const StrandedOn& stranded) {
    const policy::NodeView& node = view.nodes[stranded.node];
    return std::tuple(node.leased.pods == 0, -stranded.usd_per_month.attos() * stranded.gpus,
                      std::string_view(node.name));
  });
  return found;
}

}  // namespace bidgate::advice
