#include "bidgate/policy/rules.h"

namespace bidgate::policy {

void check_replica_limits(const Case& asked, Findings& findings) {
  const auto check = [&](Resource resource, std::int64_t limit, bool is_minimum) {
    for (const Service& service : asked.order.services) {
      const std::int64_t amount = replica_request(service, asked.settings.overcommit)[resource];
      if (is_minimum ? amount >= limit : amount <= limit) continue;
      const auto& sentence = is_minimum ? says::kReplicaTooSmall : says::kReplicaTooLarge;
      return findings.refuse(sentence({resource, amount}, {resource, limit}));
    }
  };
  const Limits& limits = asked.settings.limits;
  for (const auto& [resource, least] : limits.replica_min) check(resource, least, true);
  for (const auto& [resource, most] : limits.replica_max) check(resource, most, false);
}

}  // namespace bidgate::policy
