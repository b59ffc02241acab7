#include "bidgate/policy/provider_count.h"
#include "bidgate/policy/rules.h"

namespace bidgate::policy {

// An order that reaches the hook has got past the provider.
void check_provider_has_room(const Case& asked, Findings& findings) {
  const bool fits = !findings.has(ReasonCode::NoCapacity) && !findings.has(ReasonCode::SearchLimit);
  if (asked.request.purpose == Purpose::Bid || !fits || asked.trial.view().provider_count.empty())
    return;
  if (!FirstFit(asked.trial.view(), asked.settings.overcommit).book(asked.order.services)) {
    findings.refuse(says::kProviderSeesNoRoom());
  }
}

}  // namespace bidgate::policy
