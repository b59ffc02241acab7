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
  const std::int64_t unsaleable = node.installed_gpus - node.allocatable.gpus +
                                  policy::unlabelled_gpus(node, view.hardware[node.hardware]);
  room_.idle_gpus = std::max<std::int64_t>(room_.idle_gpus - unsaleable, 0);
  // What an overcommitted node owes must be given back before any GPU gains.
  room_.available -= (node.used + node.pending - node.allocatable).at_least_zero();
}

std::int64_t Shortage::stranded(const Resources& given_back) const {
  const policy::GpuFraction lacking = policy::stranded_gpus(room_.after(given_back * -1));
  return (lacking.numerator + lacking.denominator - 1) / lacking.denominator;
}

double Shortage::stranded_by(const Resources& share) const {
  const Resources lacking = room_.reserved() + room_.headroom - room_.available;
  const Resources its_part = lacking.at_most(share - room_.per_gpu * share.gpus);
  double most = 0;
  for (const Resource resource : kAllResources) {
    if (room_.per_gpu[resource] == 0) continue;
    most = std::max(most,
                    policy::GpuFraction{its_part[resource], room_.per_gpu[resource]}.approximate());
  }
  return std::min(most, static_cast<double>(room_.idle_gpus));
}

double gpus_stranded_by(const Resources& share, const policy::NodeView& node,
                        const policy::ClusterView& view, const policy::Rooms& rooms) {
  return node.eligible() && node.idle_gpus() > 0 ? Shortage(node, view, rooms).stranded_by(share)
                                                 : 0;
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
    const Resources each = shortage.per_gpu() + Resources{.gpus = 1};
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
