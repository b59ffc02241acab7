// The part of Rooms that says why a GPU keeps what it does.

#include <fmt/core.h>

#include "bidgate/policy/reserve.h"

namespace bidgate::policy {
namespace {

constexpr std::string_view kConfigured = "the amount in the config";
constexpr std::string_view kCapped = ", cut to the node's size";
constexpr std::string_view kOneSlot = "as any lease takes one";

std::string source_of(const GpuForecast& forecast) {
  if (forecast.leases == 0) return "the starting amount until two owners have leased this card";
  return fmt::format("learnt from {} owners' latest leases, with {}% of these GPUs in use lately",
                     forecast.leases, forecast.leased_percent);
}

}  // namespace

std::string Rooms::why(const NodeView& node, std::span<const Resource> resources) const {
  const auto& [floor, forecast] = by_hardware_[node.hardware];
  const Resources kept = of(node).per_gpu;
  const Resources unfaded = unfaded_on(node);
  bool floored = false;
  bool followed = false;
  bool capped = false;
  bool faded = false;
  bool too_costly = false;
  for (const Resource resource : resources) {
    if (forecast == nullptr || (floor[resource] > 0 && kept[resource] <= floor[resource])) {
      floored = true;
      capped = capped || kept[resource] < floor[resource];
      continue;
    }
    followed = true;
    if (kept[resource] == unfaded[resource]) {
      capped = capped || kept[resource] < forecast->ample[resource];
    } else {
      (kept[resource] < forecast->worth_keeping[resource] ? faded : too_costly) = true;
    }
  }

  std::string words(followed ? source_of(*forecast) : kConfigured);
  if (floored && followed) words = "the config's floor, and otherwise " + words;
  if (capped) words += kCapped;
  if (faded || too_costly) {
    words += faded ? ", faded" : ", cut to what the card is likely to earn";
    if (const std::int64_t days = forecast->quiet_days; days > 0) {
      words += " after " + counted(days, "day") + " with none leased";
    }
  }
  return words;
}

std::string Rooms::why(const NodeView& node) const {
  return why(node, kReserved);
}

std::string Rooms::why(const NodeView& node, Resource resource) const {
  return resource == Resource::Pods ? std::string(kOneSlot) : why(node, std::array{resource});
}

std::string Rooms::why_guarded(const NodeView& node, Resource resource) const {
  if (resource == Resource::Pods) return std::string(kOneSlot);
  const std::int64_t floor = by_hardware_[node.hardware].floor[resource];
  const std::int64_t guarded = of(node).guarded[resource];
  if (guarded > floor) return why(node, resource) + ". They are likely to be wanted";
  return fmt::format("{}{}", kConfigured, guarded < floor ? kCapped : "");
}

}  // namespace bidgate::policy
