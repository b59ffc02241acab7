#include "bidgate/akash/provider_status.h"

#include <algorithm>
#include <charconv>

#include "bidgate/text/field.h"

namespace bidgate::akash {
namespace {

using text::Field;

// As for an order's totals: a sum of a few cannot overflow.
constexpr std::int64_t kMaxTotal = std::int64_t{1} << 60;
// Far above any Ceph pool or address range, and as safe to add up.
constexpr std::int64_t kMaxPoolBytes = std::int64_t{1} << 56;
constexpr std::int64_t kMaxIps = 1'000'000'000;

// The provider casts between signed and unsigned, so an overdrawn resource comes as a negative
// number or as one from 2^63 up. Both mean that none is left, and neither spoils the rest.
std::int64_t amount(const Field& field, std::int64_t most) {
  if (!field) return 0;
  const std::string& digits = field.string();
  const char* const last = digits.data() + digits.size();
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), last, value);
  if (end != last || error == std::errc::invalid_argument) field.fail("must be a whole number");
  return std::clamp<std::int64_t>(value, 0, most);
}

Resources read_amounts(const Field& metric, std::int64_t most) {
  return {.cpu_millis = amount(metric["cpu"], most),
          .memory_bytes = amount(metric["memory"], most),
          .ephemeral_storage_bytes = amount(metric["storage_ephemeral"], most),
          .gpus = amount(metric["gpu"], most)};
}

std::vector<Resources> read_reservations(const Field& list) {
  std::vector<Resources> totals;
  for (const Field& entry : list.items()) totals.push_back(read_amounts(entry, kMaxTotal));
  return totals;
}

}  // namespace

StatusReport parse_provider_status(std::string_view json) {
  const text::Value root =
      text::parse_json(json, {.max_bytes = kMaxStatusBytes, .max_values = 1'000'000});
  const Field inventory = Field(root)["cluster"]["inventory"];
  if (!inventory) throw InputError("this is not a provider's status: it has no cluster.inventory");
  if (inventory["error"]) throw InputError("the provider has no inventory yet");

  StatusReport report;
  ProviderStatus& status = report.status;
  status.pending = read_reservations(inventory["pending"]);
  status.active = read_reservations(inventory["active"]);
  for (const Field& node : inventory["available"]["nodes"].items()) {
    report.nodes.push_back({node["name"].string_or(""),
                            read_amounts(node["allocatable"], kMaxAmount),
                            read_amounts(node["available"], kMaxAmount)});
    for (const Resource resource : kAllResources) {
      status.available[resource] =
          std::min(status.available[resource] + report.nodes.back().available[resource], kMaxTotal);
    }
  }
  for (const Field& pool : inventory["available"]["storage"].items()) {
    status.available_storage_bytes[pool["class"].string()] = amount(pool["size"], kMaxPoolBytes);
  }
  return report;
}

std::int64_t parse_free_ips(std::string_view json) {
  const text::Value root = text::parse_json(json);
  const Field usage(root);
  // "Available" is the size of the pool.
  const Field pool = usage["Available"];
  if (!pool) throw InputError("this is not the IP operator's usage: it has no Available");
  return std::max<std::int64_t>(amount(pool, kMaxIps) - amount(usage["InUse"], kMaxIps), 0);
}

}  // namespace bidgate::akash
