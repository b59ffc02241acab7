#include "bidgate/policy/rules.h"

namespace bidgate::policy {

void check_lease_limits(const Case& asked, Findings& findings) {
  const Limits& limits = asked.settings.limits;
  if (limits.max_leased.empty() && limits.per_owner.empty()) return;
  Resources allocatable;
  Resources leased;
  for (NodeId id = 0; id < asked.trial.node_count(); ++id) {
    const NodeView& node = asked.trial.node(id);
    if (!node.eligible()) continue;
    allocatable += node.allocatable;
    leased += node.leased + node.pending + node.held;
  }

  const Resources wanted = total_request(asked.order, asked.settings.overcommit);
  const auto check = [&](const std::map<Resource, Portion>& bounds, const Resources& has,
                         const auto& sentence) {
    for (const auto& [resource, bound] : bounds) {
      const std::int64_t most = bound.of(allocatable[resource]);
      const std::int64_t total = has[resource] + wanted[resource];
      if (wanted[resource] == 0 || total <= most) continue;
      findings.refuse(sentence({resource, wanted[resource]}, {resource, total}, {resource, most}));
    }
  };
  if (applies(limits.max_leased_applies_to, wanted)) {
    check(limits.max_leased, leased, says::kOverMaxLeased);
  }
  check(limits.per_owner, asked.request.owner_has, says::kOverOwnerLimit);
}

}  // namespace bidgate::policy
