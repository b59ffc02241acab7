#include "bidgate/policy/rules.h"

namespace bidgate::policy {
namespace {

bool lists(const Source<std::shared_ptr<const Addresses>>& list, const std::string& owner) {
  return list.value && *list.value && (*list.value)->contains(owner);
}

}  // namespace

void check_owner_lists(const Case& asked, Findings& findings) {
  const std::string& owner = asked.order.owner;
  if (asked.request.purpose == Purpose::Check && owner.empty()) return;
  const Owners& owners = asked.settings.owners;
  const Sources& sources = asked.sources();
  if (owners.deny.contains(owner) || lists(sources.deny_list, owner)) {
    return findings.refuse(says::kOnDenyList());
  }
  // An owner whom the config itself allows depends on no fetched allow list.
  if (!owners.allow.contains(owner) && (!owners.allow.empty() || sources.allow_list.configured)) {
    if (sources.allow_list.stale) {
      findings.refuse(says::kAllowListStale());
    } else if (!lists(sources.allow_list, owner)) {
      return findings.refuse(says::kNotOnAllowList());
    }
  }
  if (sources.deny_list.stale) findings.refuse(says::kDenyListStale());
}

}  // namespace bidgate::policy
