#include "bidgate/policy/rules.h"

namespace bidgate::policy {
namespace {

constexpr std::int64_t kThousand = 1000;

bool is_size(Measure measure) {
  return measure != Measure::Cpu && measure != Measure::Gpu;
}

// In the units of a Ratio's bounds.
Int128 total_of(Measure measure, const Order& order, const Resources& total) {
  const std::optional<Resource> resource = resource_of(measure);
  if (resource == Resource::Gpu) return Int128{total.gpus} * kThousand;
  return resource ? total[*resource] : total_persistent_bytes(order);
}

}  // namespace

void check_ratios(const Case& asked, Findings& findings) {
  if (asked.settings.ratios.empty()) return;
  const Resources total = total_request(asked.order, asked.settings.overcommit);
  for (const Ratio& ratio : asked.settings.ratios) {
    const Int128 per = total_of(ratio.per, asked.order, total);
    if (per == 0 || !applies(ratio.applies_to, total)) continue;
    const Int128 amount = total_of(ratio.resource, asked.order, total);
    const std::int64_t unit = is_size(ratio.per) ? kGibibyte : kThousand;

    const bool too_low = ratio.min && amount * unit < per * *ratio.min;
    const bool too_high = ratio.max && amount * unit > per * *ratio.max;
    if (!too_low && !too_high) continue;
    const auto& sentence = too_low ? says::kRatioTooLow : says::kRatioTooHigh;
    findings.refuse(sentence({ratio.resource, amount}, {ratio.per, per},
                             {ratio.resource, too_low ? *ratio.min : *ratio.max},
                             {ratio.per, unit}));
  }
}

}  // namespace bidgate::policy
