#include "bidgate/model/order.h"

#include <fmt/core.h>

#include "bidgate/model/input_error.h"

namespace bidgate {
namespace {

// Above the chain's own totals, and low enough that a sum of a few cannot overflow.
constexpr std::int64_t kMaxTotal = std::int64_t{1} << 60;
constexpr std::int64_t kMaxEndpoints = 1'000'000;

void check_range(std::size_t service, std::string_view field, std::int64_t value,
                 std::int64_t least, std::int64_t most) {
  if (value >= least && value <= most) return;
  throw InputError(fmt::format("resources[{}].{}: {} is out of range: it must be from {} to {}",
                               service, field, value, least, most));
}

std::int64_t capped(Int128 amount, std::int64_t most) {
  return static_cast<std::int64_t>(std::min<Int128>(amount, most));
}

Resources request_without_ram_volumes(const Service& service) {
  Resources request{service.cpu_millis, service.memory_bytes, 0, service.gpus, 0};
  for (const Volume& volume : service.volumes) {
    if (volume.storage_class == kEphemeralClass) request.ephemeral_storage_bytes += volume.bytes;
  }
  return request;
}

}  // namespace

void validate(const Order& order) {
  if (order.services.empty() || order.services.size() > kMaxServices) {
    throw InputError(fmt::format("resources: an order has from 1 to {} entries, not {}",
                                 kMaxServices, order.services.size()));
  }
  if (order.price_precision < 0 || order.price_precision > Decimal::kPlaces) {
    throw InputError(fmt::format("price_precision: {} is out of range: it must be from 0 to {}",
                                 order.price_precision, Decimal::kPlaces));
  }
  Int128 total = 0;
  for (std::size_t at = 0; at < order.services.size(); ++at) {
    const Service& service = order.services[at];
    check_range(at, "cpu", service.cpu_millis, 0, kMaxAmount);
    check_range(at, "memory", service.memory_bytes, 0, kMaxAmount);
    check_range(at, "gpu.units", service.gpus, 0, kMaxReplicas);
    check_range(at, "count", service.count, 1, kMaxReplicas);
    check_range(at, "endpoint_quantity", service.endpoints, 0, kMaxEndpoints);
    check_range(at, "ip_lease_quantity", service.ips, 0, kMaxEndpoints);
    check_range(at, "storage.length", std::ssize(service.volumes), 0, kMaxVolumes);
    Int128 each = service.cpu_millis + service.memory_bytes + service.gpus;
    for (const Volume& volume : service.volumes) {
      check_range(at, "storage.size", volume.bytes, 0, kMaxAmount);
      each += volume.bytes;
    }
    total += each * service.count;
    if (total > kMaxTotal) {
      throw InputError(fmt::format(
          "resources[{}].count: {} replicas overflow the order's total, which is at most 1Ei", at,
          service.count));
    }
  }
}

Resources replica_request(const Service& service, const Overcommit& overcommit) {
  Resources request = request_without_ram_volumes(service);
  request.pods = 1;
  Int128 memory = request.memory_bytes;
  for (const Volume& volume : service.volumes) {
    if (volume.storage_class == kRamClass) memory += Int128{volume.bytes} * overcommit.storage;
  }
  request.memory_bytes = capped(memory, kMaxTotal);
  return request;
}

Resources total_request(const Order& order, const Overcommit& overcommit) {
  Resources total;
  for (const Service& service : order.services) {
    const Resources each = replica_request(service, overcommit);
    for (const Resource resource : kAllResources) {
      total[resource] = capped(total[resource] + Int128{each[resource]} * service.count, kMaxTotal);
    }
  }
  return total;
}

Resources reservation_totals(const Order& order) {
  Resources total;
  for (const Service& service : order.services) {
    total += request_without_ram_volumes(service) * service.count;
  }
  return total;
}

bool asks_for_gpus(const Order& order) {
  return std::ranges::any_of(order.services, [](const Service& each) { return each.gpus > 0; });
}

std::int64_t total_persistent_bytes(const Order& order) {
  std::int64_t bytes = 0;
  for (const Service& service : order.services) {
    for (const Volume& volume : service.volumes) {
      if (volume.persistent()) bytes += volume.bytes * service.count;
    }
  }
  return bytes;
}

std::int64_t total_ips(const Order& order) {
  std::int64_t ips = 0;
  for (const Service& service : order.services) ips += service.ips;
  return ips;
}

}  // namespace bidgate
