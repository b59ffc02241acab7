#include <algorithm>
#include <cmath>

#include "bidgate/akash/chain_order.h"

namespace bidgate::akash {
namespace {

// The provider's own arithmetic, since exact division would round some halves the other way.
std::int64_t committed(std::int64_t amount, std::int64_t factor) {
  if (factor <= 1) return amount;
  const double share = 1.0 / static_cast<double>(factor);
  return std::max<std::int64_t>(1, std::llround(static_cast<double>(amount) * share));
}

// The hook is told which card the provider chose. What either side leaves open cannot differ.
bool is_choice_among(const std::vector<Card>& chosen, const std::vector<Card>& accepted) {
  if (chosen.empty() || accepted.empty()) return true;
  return std::ranges::any_of(accepted, [&](const Card& card) {
    return satisfies(chosen.front(), card) || satisfies(card, chosen.front());
  });
}

bool is_same_service(const Service& asked, const Service& on_chain) {
  const auto told = [](const Service& service) {
    return std::tie(service.cpu_millis, service.memory_bytes, service.gpus, service.count,
                    service.endpoints, service.ips, service.volumes);
  };
  return told(asked) == told(on_chain) && is_choice_among(asked.cards, on_chain.cards);
}

}  // namespace

Order as_the_hook_gets(const Group& group, const Overcommit& overcommit) {
  Order order = group.order;
  for (Service& service : order.services) {
    service.cpu_millis = committed(service.cpu_millis, overcommit.cpu);
    service.memory_bytes = committed(service.memory_bytes, overcommit.memory);
    for (Volume& volume : service.volumes)
      volume.bytes = committed(volume.bytes, overcommit.storage);
  }
  return order;
}

bool is_call_for(const Order& asked, const Order& on_chain) {
  return asked.max_price == on_chain.max_price && asked.denom == on_chain.denom &&
         std::ranges::equal(asked.services, on_chain.services, is_same_service);
}

}  // namespace bidgate::akash
