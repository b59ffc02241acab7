#include "stock.h"

#include "bidgate/policy/gpu_pool.h"

namespace bidgate::advice {

Stock stock_of(const policy::ClusterView& view, const Service& service) {
  std::vector<policy::CardCounts> by_hardware;
  by_hardware.reserve(view.hardware.size());
  for (const Hardware& hardware : view.hardware) {
    by_hardware.push_back(policy::count_cards(service, hardware));
  }
  Stock stock;
  for (const policy::NodeView& node : view.nodes) {
    const policy::CardCounts& cards = by_hardware[node.hardware];
    if (!node.eligible() || cards.any_will_do || cards.most_per_replica() == 0) continue;
    const policy::GpuPool pool = policy::gpu_pool(cards, node);
    stock.idle += pool.certain(pool.idle);
    stock.available += pool.certain(pool.available);
    stock.most_on_a_node = std::max(stock.most_on_a_node, pool.largest_replica());
    stock.time_sliced = stock.time_sliced || pool.certain(pool.available) > pool.most_per_replica;
  }
  return stock;
}

}  // namespace bidgate::advice
