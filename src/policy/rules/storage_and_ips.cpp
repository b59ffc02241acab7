#include "bidgate/policy/rules.h"
#include "saturated.h"

namespace bidgate::policy {
namespace {

void check_storage_is_free(const Case& asked, Findings& findings) {
  const Source<StorageByClass>& source = asked.sources().storage_bytes;
  StorageByClass wanted;
  for (const Service& service : asked.order.services) {
    for (const Volume& volume : service.volumes) {
      if (volume.persistent()) wanted[volume.storage_class] += volume.bytes * service.count;
    }
  }
  if (!wanted.empty() && source.stale) return findings.refuse(says::kStorageUnknown());
  if (!source.value) return;
  for (const auto& [name, divided] : wanted) {
    const std::int64_t bytes = saturated(Int128{divided} * asked.settings.overcommit.storage);
    const std::int64_t free = source.value->contains(name) ? source.value->at(name) : 0;
    if (bytes > free) findings.refuse(says::kTooLittleStorage({bytes}, name, {free}));
  }
}

void check_ips_are_free(const Case& asked, Findings& findings) {
  const Source<std::int64_t>& source = asked.sources().ips;
  const std::int64_t ips = total_ips(asked.order);
  if (ips > 0 && source.stale) return findings.refuse(says::kIpsUnknown());
  if (!source.value) return;
  const std::int64_t free = std::max<std::int64_t>(*source.value - asked.trial.held().ips, 0);
  if (std::min(ips, asked.request.distinct_ips.value_or(ips)) <= free) return;
  findings.refuse(says::kTooFewIps({ips, "leased IP"}, free));
}

}  // namespace

// For a bid, the provider has reserved both already.
void check_storage_and_ips_are_free(const Case& asked, Findings& findings) {
  if (asked.request.purpose == Purpose::Bid) return;
  check_storage_is_free(asked, findings);
  check_ips_are_free(asked, findings);
}

}  // namespace bidgate::policy
