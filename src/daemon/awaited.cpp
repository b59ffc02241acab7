#include "bidgate/daemon/awaited.h"

#include "bidgate/policy/rule_facts.h"
#include "bidgate/policy/sentences.h"

namespace bidgate::daemon {

bool declined_too_early(const Order& order, const policy::Decision& decision,
                        const policy::Settings& settings, const Awaited& awaited) {
  if (decision.bid || awaited.empty()) return false;
  const auto may_go = [&](const policy::Reason& reason) {
    using enum policy::ReasonCode;
    namespace says = policy::says;
    if (reason.code == InventoryStale) return awaited.contains(kClusterSource);
    if (reason.code == PriceTooLow) {
      const bool priced_by_nodes =
          asks_for_gpus(order) || !settings.pricing_for(order.owner).scarcity.empty();
      return (priced_by_nodes && awaited.contains(kClusterSource)) ||
             (order.denom == "uakt" && awaited.contains(kAktSource));
    }
    if (reason == in_words(says::kAllowListStale())) return awaited.contains(kAllowListSource);
    if (reason == in_words(says::kDenyListStale())) return awaited.contains(kDenyListSource);
    if (reason == in_words(says::kAktRateStale())) return awaited.contains(kAktSource);
    return false;
  };
  bool any = false;
  for (const policy::Reason& reason : decision.reasons) {
    if (!stops_bid(reason.code, settings.mode)) continue;
    if (!may_go(reason)) return false;
    any = true;
  }
  return any;
}

}  // namespace bidgate::daemon
