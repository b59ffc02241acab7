#include "shape.h"

#include <algorithm>
#include <functional>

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

// An old Deployment starts an update's pods before it stops those that they replace.
RunningLease without_surge(RunningLease running) {
  std::map<std::uint32_t, std::map<std::uint32_t, std::int64_t>> revisions_by_service;
  std::erase_if(running.pods, std::mem_fn(&Pod::stopping));
  for (const Pod& pod : running.pods) ++revisions_by_service[pod.service][pod.revision];
  std::erase_if(running.pods, [&](const Pod& pod) {
    const auto& revisions = revisions_by_service.at(pod.service);
    const auto replicas = [](const auto& revision) { return revision.second; };
    return pod.revision != std::ranges::max_element(revisions, {}, replicas)->first;
  });
  return running;
}

}  // namespace

void improve_shape(std::optional<LeaseShape>& shape, const RunningLease& running,
                   const policy::Settings& settings) {
  if (running.pods.empty()) return;
  const RunningLease staying = without_surge(running);
  const std::int64_t pods = std::ssize(staying.pods);
  const std::int64_t bound =
      std::ranges::count_if(staying.pods, [](const Pod& pod) { return !pod.node.empty(); });
  if (shape && std::pair(pods, bound) <= std::pair(shape->pods, shape->bound_pods)) return;
  shape = shape_of(order_like(pods > 0 ? staying : running), settings);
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
