#include "stock.h"

namespace bidgate::advice {

Stock stock_of(const policy::ClusterView& view, const std::function<bool(const Card&)>& counts) {
  struct Cards {
    std::int64_t counted = 0;
    std::int64_t others = 0;
  };
  std::vector<Cards> by_hardware(view.hardware.size());
  for (std::size_t i = 0; i < by_hardware.size(); ++i) {
    for (const InstalledCards& cards : view.hardware[i].cards) {
      (counts(cards.card) ? by_hardware[i].counted : by_hardware[i].others) += cards.count;
    }
  }
  Stock stock;
  for (const policy::NodeView& node : view.nodes) {
    const Cards& cards = by_hardware[node.hardware];
    if (!node.eligible() || cards.counted == 0) continue;
    // Which of a node's models are in use is not known, so only the certain ones count.
    const auto certain = [&](std::int64_t gpus) {
      return std::max<std::int64_t>(gpus - cards.others, 0);
    };
    stock.idle += certain(node.idle_gpus());
    stock.available += certain(node.available().gpus);
    stock.most_on_a_node = std::max(stock.most_on_a_node, certain(node.available().gpus));
  }
  return stock;
}

}  // namespace bidgate::advice
