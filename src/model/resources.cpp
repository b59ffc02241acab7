#include "bidgate/model/resources.h"

#include <fmt/core.h>

#include "bidgate/model/decimal.h"

namespace bidgate {

std::int64_t copies_that_fit(const Resources& each, const Resources& room, std::int64_t most) {
  if (!each.fits_in(room)) return 0;
  for (const Resource resource : kAllResources) {
    // Multiplying first spares most divisions, and this runs for every node.
    if (Int128{each[resource]} * most > room[resource]) most = room[resource] / each[resource];
  }
  return most;
}

std::string_view name_of(Resource resource) {
  constexpr std::array kNames{"cpu", "memory", "ephemeral_storage", "gpu", "pods"};
  return kNames.at(static_cast<std::size_t>(resource));
}

std::string format_cpus(std::int64_t millis) {
  return Decimal::from_attos(Int128{millis} * (Decimal::kOne / kMillisPerCpu)).str();
}

std::string format_bytes(std::int64_t bytes) {
  constexpr std::array kSuffixes{"B", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
  std::size_t unit = 0;
  std::int64_t size = 1;
  for (; bytes / size >= 1024; size *= 1024) ++unit;
  const Int128 hundredths = (Int128{bytes} * 100 + size / 2) / size;
  return Decimal::from_attos(hundredths * (Decimal::kOne / 100)).str() + kSuffixes.at(unit);
}

std::string format_amount(Resource resource, std::int64_t amount) {
  if (resource == Resource::Gpu || resource == Resource::Pods) return std::to_string(amount);
  return resource == Resource::Cpu ? format_cpus(amount) : format_bytes(amount);
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string describe(Resource resource, std::int64_t amount) {
  switch (resource) {
    case Resource::Cpu:
      return format_cpus(amount) + " CPU";
    case Resource::Memory:
      return format_bytes(amount) + " of memory";
    case Resource::EphemeralStorage:
      return format_bytes(amount) + " of ephemeral storage";
    case Resource::Gpu:
      return counted(amount, "GPU");
    case Resource::Pods:
      break;
  }
  return counted(amount, "pod slot");
}

}  // namespace bidgate
