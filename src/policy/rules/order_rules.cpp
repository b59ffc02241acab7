#include <fmt/core.h>

#include "bidgate/policy/rules.h"

namespace bidgate::policy {
namespace {

constexpr std::int64_t kThousand = 1000;

bool is_size(Measure measure) {
  return measure != Measure::Cpu && measure != Measure::Gpu;
}

// In the units of a Ratio's bounds.
Int128 total_of(Measure measure, const Order& order, const Resources& total) {
  switch (measure) {
    case Measure::Cpu:
      return total.cpu_millis;
    case Measure::Memory:
      return total.memory_bytes;
    case Measure::EphemeralStorage:
      return total.ephemeral_storage_bytes;
    case Measure::Gpu:
      return Int128{total.gpus} * kThousand;
    case Measure::PersistentStorage:
      break;
  }
  return total_persistent_bytes(order);
}

std::string describe_amount(Measure measure, Int128 exact) {
  const auto amount = static_cast<std::int64_t>(std::min<Int128>(exact, INT64_MAX));
  switch (measure) {
    case Measure::Cpu:
      return describe(Resource::Cpu, amount);
    case Measure::Memory:
      return describe(Resource::Memory, amount);
    case Measure::EphemeralStorage:
      return describe(Resource::EphemeralStorage, amount);
    case Measure::Gpu:
      return format_cpus(amount) + (amount == kThousand ? " GPU" : " GPUs");
    case Measure::PersistentStorage:
      break;
  }
  return format_bytes(amount) + " of persistent storage";
}

bool lists(const Source<std::shared_ptr<const Addresses>>& list, const std::string& owner) {
  return list.value && *list.value && (*list.value)->contains(owner);
}

}  // namespace

void check_owner_lists(const Order& order, const Owners& owners, const Sources& sources,
                       Reasons& reasons) {
  const std::string& owner = order.owner;
  if (owners.deny.contains(owner) || lists(sources.deny_list, owner)) {
    reasons.push_back({ReasonCode::OwnerDenied, "the owner is on the deny list"});
    return;
  }
  // An owner whom the config itself allows depends on no fetched allow list.
  if (!owners.allow.contains(owner) && (!owners.allow.empty() || sources.allow_list.configured)) {
    if (sources.allow_list.stale) {
      reasons.push_back({ReasonCode::SourceStale, "the allow list is missing or out of date"});
    } else if (!lists(sources.allow_list, owner)) {
      reasons.push_back({ReasonCode::OwnerDenied, "the owner is not on the allow list"});
      return;
    }
  }
  if (sources.deny_list.stale) {
    reasons.push_back({ReasonCode::SourceStale, "the deny list is missing or out of date"});
  }
}

void check_ratios(const Order& order, const Settings& settings, Reasons& reasons) {
  if (settings.ratios.empty()) return;
  const Resources total = total_request(order, settings.overcommit);
  for (const Ratio& ratio : settings.ratios) {
    const Int128 per = total_of(ratio.per, order, total);
    if (per == 0 || !applies(ratio.applies_to, total)) continue;
    const Int128 amount = total_of(ratio.resource, order, total);
    const std::int64_t unit = is_size(ratio.per) ? kGibibyte : kThousand;

    const bool too_little = ratio.min && amount * unit < per * *ratio.min;
    const bool too_much = ratio.max && amount * unit > per * *ratio.max;
    if (!too_little && !too_much) continue;
    reasons.push_back(
        {ReasonCode::Ratio,
         fmt::format("{} with {} is {} of {} per {}", describe_amount(ratio.resource, amount),
                     describe_amount(ratio.per, per),
                     too_little ? "below the minimum" : "above the maximum",
                     describe_amount(ratio.resource, too_little ? *ratio.min : *ratio.max),
                     describe_amount(ratio.per, unit))});
  }
}

void check_replica_limits(const Order& order, const Settings& settings, Reasons& reasons) {
  const auto check = [&](Resource resource, std::int64_t limit, bool is_minimum) {
    for (const Service& service : order.services) {
      const std::int64_t amount = replica_request(service, settings.overcommit)[resource];
      if (is_minimum ? amount >= limit : amount <= limit) continue;
      reasons.push_back({ReasonCode::ReplicaLimit,
                         fmt::format("a replica of {} is {} of {}", describe(resource, amount),
                                     is_minimum ? "below the minimum" : "above the maximum",
                                     describe(resource, limit))});
      return;
    }
  };
  for (const auto& [resource, least] : settings.limits.replica_min) check(resource, least, true);
  for (const auto& [resource, most] : settings.limits.replica_max) check(resource, most, false);
}

}  // namespace bidgate::policy
