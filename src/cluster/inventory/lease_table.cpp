#include "bidgate/cluster/lease_table.h"

namespace bidgate::cluster {

void LeaseTable::put(const Lease& lease) {
  erase(lease.namespace_name);
  by_owner_.insert(&by_name_.emplace(lease.namespace_name, lease).first->second);
  if (lease.closing) closing_.insert(lease.namespace_name);
}

void LeaseTable::set_created(const std::string& namespace_name, Time created) {
  by_name_.at(namespace_name).created = created;
}

void LeaseTable::erase(const std::string& namespace_name) {
  const auto lease = by_name_.find(namespace_name);
  if (lease == by_name_.end()) return;
  by_owner_.erase(&lease->second);
  closing_.erase(namespace_name);
  by_name_.erase(lease);
}

const Lease* LeaseTable::find(const std::string& namespace_name) const {
  const auto lease = by_name_.find(namespace_name);
  return lease == by_name_.end() ? nullptr : &lease->second;
}

}  // namespace bidgate::cluster
