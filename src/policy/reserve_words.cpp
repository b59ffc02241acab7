// The part of Rooms that says why a GPU keeps what it does.

#include <fmt/core.h>

#include "bidgate/policy/reserve.h"

namespace bidgate::policy {
namespace {

constexpr std::string_view kConfigured = "the amount in the config";
constexpr std::string_view kCapped = ", cut to the node's size";

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string source_of(const GpuForecast& forecast) {
  if (forecast.leases == 0) return "the starting amount, as no lease of this card has been seen";
  return fmt::format("learnt from {} and {}% of these GPUs in use",
                     counted(forecast.leases, "paid lease"), forecast.leased_percent);
}

}  // namespace

bool Rooms::above_floor(const NodeView& node, Resource resource) const {
  return of(node).per_gpu[resource] > by_hardware_[node.hardware].floor[resource];
}

std::string Rooms::why(const NodeView& node, Resource resource) const {
  if (resource == Resource::Pods) return "which any lease needs";
  const auto& [floor, forecast] = by_hardware_[node.hardware];
  const std::int64_t kept = of(node).per_gpu[resource];
  if (forecast == nullptr || (floor[resource] > 0 && !above_floor(node, resource))) {
    return fmt::format("{}{}", kConfigured, kept < floor[resource] ? kCapped : "");
  }
  if (kept == unfaded_on(node)[resource]) {
    return fmt::format("{}{}", source_of(*forecast),
                       kept < forecast->ample[resource] ? kCapped : "");
  }
  if (forecast->quiet_days == 0) return source_of(*forecast) + ", cut to what they earn";
  return fmt::format("{}, faded after {} with none leased", source_of(*forecast),
                     counted(forecast->quiet_days, "day"));
}

std::string Rooms::why(const NodeView& node) const {
  const Resources& floor = by_hardware_[node.hardware].floor;
  const bool has_floor = floor.cpu_millis + floor.memory_bytes + floor.ephemeral_storage_bytes > 0;
  for (const Resource resource : {Resource::Cpu, Resource::Memory, Resource::EphemeralStorage}) {
    if (!above_floor(node, resource)) continue;
    return fmt::format("{}{}", has_floor ? "the config's floor, and above it " : "",
                       why(node, resource));
  }
  return why(node, Resource::Cpu);
}

std::string Rooms::why_guarded(const NodeView& node, Resource resource) const {
  const GpuForecast* const forecast = by_hardware_[node.hardware].forecast;
  if (forecast == nullptr || !forecast->wanted || !above_floor(node, resource)) {
    return resource == Resource::Pods ? why(node, resource) : std::string(kConfigured);
  }
  return why(node, resource) + ". They are likely to be wanted";
}

}  // namespace bidgate::policy
