#include "bidgate/model/draft.h"

#include <set>

namespace bidgate {
namespace {

// The provider rounds to the nearest, and never to zero.
void divide(std::int64_t& amount, std::int64_t factor) {
  if (factor > 1) amount = std::max<std::int64_t>((amount + factor / 2) / factor, 1);
}

}  // namespace

std::string service_name(const Draft& draft, std::size_t service) {
  if (!draft.from_sdl()) return "resources[" + std::to_string(service) + "]";
  std::string name;
  for (const std::string& part : draft.entries[service].services) {
    name += (name.empty() ? "" : "+") + part;
  }
  return name;
}

std::int64_t distinct_ips(const Draft& draft) {
  if (!draft.from_sdl()) return total_ips(draft.order);
  std::set<std::string_view> names;
  for (std::size_t i = 0; i < draft.entries.size(); ++i) {
    const auto first = draft.entries[i].ips.begin();
    names.insert(first, first + draft.order.services[i].ips);
  }
  return std::ssize(names);
}

Decimal sdl_max_price(const Draft& draft) {
  Decimal sum;
  for (std::size_t i = 0; i < draft.entries.size(); ++i) {
    sum += draft.entries[i].amount * draft.order.services[i].count;
  }
  return sum;
}

Order order_for_hook(const Draft& draft, const Overcommit& overcommit) {
  Order order = draft.order;
  if (!draft.from_sdl()) return order;
  for (Service& service : order.services) {
    divide(service.cpu_millis, overcommit.cpu);
    divide(service.memory_bytes, overcommit.memory);
    for (Volume& volume : service.volumes) divide(volume.bytes, overcommit.storage);
  }
  return order;
}

}  // namespace bidgate
