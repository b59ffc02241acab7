#include "shape.h"

#include <algorithm>

#include "bidgate/model/input_error.h"
#include "bidgate/policy/price.h"

namespace bidgate::journal {
namespace {

// A node with several models does not say which a pod got. A bid prices the dearest too.
Card dearest_of(const std::vector<Card>& cards, const policy::Pricing& pricing) {
  const auto rate = [&](const Card& card) { return policy::gpu_rate(card, pricing); };
  return cards.empty() ? Card{} : std::ranges::max(cards, {}, rate);
}

LeaseShape shape_of(Order order, const policy::Settings& settings) {
  const policy::Pricing& pricing = settings.pricing_for(order.owner);
  LeaseShape shape;
  try {
    validate(order);
    for (Service& service : order.services) {
      if (service.gpus == 0) continue;
      const Card card = dearest_of(service.cards, pricing);
      service.cards = {card};
      shape.gpu_costs[card.model] +=
          policy::gpu_rate(card, pricing) * (service.gpus * service.count);
    }
    shape.usd_per_month = policy::estimated_usd_a_month(order, settings);
  } catch (const InputError&) {
    // Pods that ask for more than any order can must not keep other leases from being written.
    return {};
  }
  return shape;
}

}  // namespace

void improve_shape(std::optional<LeaseShape>& shape, const RunningLease& running,
                   const policy::Settings& settings) {
  if (running.pods.empty()) return;
  std::int64_t pods = 0;
  std::int64_t bound = 0;
  for (const Pod& pod : running.pods) {
    if (pod.stopping()) continue;
    ++pods;
    if (!pod.node.empty()) ++bound;
  }
  if (shape && std::pair(pods, bound) <= std::pair(shape->pods, shape->bound_pods)) return;
  shape = shape_of(order_like(running), settings);
  shape->pods = pods;
  shape->bound_pods = bound;
}

LeaseShape shape_of_bid(const Answered& bid, const policy::Settings& settings) {
  if (bid.cards.empty()) return shape_of(bid.order, settings);
  Order placed{.owner = bid.order.owner};
  for (std::size_t index = 0; index < bid.placement.size(); ++index) {
    const Placed& part = bid.placement[index];
    if (part.service >= bid.order.services.size()) continue;
    Service& service = placed.services.emplace_back(bid.order.services[part.service]);
    service.count = part.replicas;
    service.cards = {bid.cards[index]};
  }
  return shape_of(std::move(placed), settings);
}

std::optional<LeaseShape> shape_of_story(const OrderStory& story,
                                         const policy::Settings& settings) {
  // The hook is told which of the tenant's choices the provider took.
  const Order* const known = story.call ? &story.call->order : order_in(story);
  if (known == nullptr) return std::nullopt;
  Order order = *known;
  for (std::size_t index = 0; index < order.services.size(); ++index) {
    std::vector<Card>& cards = order.services[index].cards;
    if (story.lease && index < story.lease->cards.size()) cards = {story.lease->cards[index]};
    const auto differs = [&](const Card& card) { return card.model != cards.front().model; };
    if (std::ranges::any_of(cards, differs)) cards.clear();
  }
  return shape_of(std::move(order), settings);
}

}  // namespace bidgate::journal
