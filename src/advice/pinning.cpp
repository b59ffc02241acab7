#include "pinning.h"

#include "bidgate/policy/placement.h"

namespace bidgate::advice {
namespace {

constexpr std::size_t kMostPinnings = 64;

std::vector<Card> options_of(const Service& service, const std::vector<Card>& cheapest_first) {
  std::vector<Card> options;
  if (service.gpus == 0) return options;
  for (const Card& card : cheapest_first) {
    const auto wanted =
        std::ranges::find_if(service.cards, [&](const Card& one) { return satisfies(card, one); });
    if (wanted == service.cards.end()) continue;
    // The hook is told the ram and the interface only if the tenant named them.
    Card option{card.vendor, card.model, wanted->ram, wanted->interface};
    if (std::ranges::count(options, option) == 0) options.push_back(std::move(option));
  }
  return options;
}

// At most how many such replicas the nodes of each kind of hardware have room for.
std::vector<std::int64_t> room_by_hardware(const Resources& replica,
                                           const policy::ClusterView& view) {
  std::vector<std::int64_t> room(view.hardware.size());
  for (const policy::NodeView& node : view.nodes) {
    if (!node.eligible() || node.allocatable.gpus < replica.gpus) continue;
    room[node.hardware] += copies_that_fit(replica, node.available(), kMaxReplicas);
  }
  return room;
}

}  // namespace

Pinnings::Pinnings(const Order& order, const std::vector<Card>& cheapest_first) : order_(order) {
  std::size_t most_options = 1;
  for (const Service& service : order.services) {
    options_.push_back(options_of(service, cheapest_first));
    most_options = std::max(most_options, options_.back().size());
  }

  // First every service's cheapest model, then every service's next, up to the dearest. So the
  // price range is right even if the combinations that follow are too many.
  Pick pick(options_.size());
  for (std::size_t rank = 0; rank < most_options; ++rank) {
    for (std::size_t i = 0; i < pick.size(); ++i) {
      if (rank < options_[i].size()) pick[i] = rank;
    }
    add(pick);
  }
  std::ranges::fill(pick, 0);
  while (complete_) {
    std::size_t i = 0;
    for (; i < pick.size() && pick[i] + 1 >= options_[i].size(); ++i) pick[i] = 0;
    if (i == pick.size()) break;
    ++pick[i];
    add(pick);
  }
}

void Pinnings::add(const Pick& pick) {
  if (std::ranges::count(picks_, pick) > 0) return;
  if (picks_.size() == kMostPinnings) {
    complete_ = false;
  } else {
    picks_.push_back(pick);
  }
}

std::vector<bool> Pinnings::may_fit(const policy::ClusterView& view,
                                    const Overcommit& overcommit) const {
  std::vector<bool> fits(picks_.size(), true);
  for (std::size_t i = 0; i < options_.size(); ++i) {
    if (options_[i].size() < 2) continue;
    Service service = order_.services[i];
    const auto room = room_by_hardware(replica_request(service, overcommit), view);
    for (std::size_t option = 0; option < options_[i].size(); ++option) {
      service.cards = {options_[i][option]};
      std::int64_t replicas = 0;
      for (std::size_t kind = 0; kind < room.size(); ++kind) {
        if (room[kind] > 0 && policy::suits(view.hardware[kind], service)) replicas += room[kind];
      }
      if (replicas >= service.count) continue;
      for (std::size_t pick = 0; pick < picks_.size(); ++pick) {
        if (picks_[pick][i] == option) fits[pick] = false;
      }
    }
  }
  return fits;
}

Order Pinnings::at(std::size_t index) const {
  Order order = order_;
  for (std::size_t i = 0; i < options_.size(); ++i) {
    if (!options_[i].empty()) order.services[i].cards = {options_[i][picks_[index][i]]};
  }
  return order;
}

}  // namespace bidgate::advice
