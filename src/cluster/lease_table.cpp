#include "bidgate/cluster/lease_table.h"

namespace bidgate::cluster {

void LeaseTable::put(const Lease& lease) {
  erase(lease.namespace_name);
  by_name_.emplace(lease.namespace_name, lease);
  by_owner_[lease.owner].insert(lease.namespace_name);
  if (lease.closing) closing_.insert(lease.namespace_name);
}

void LeaseTable::set_created(const std::string& namespace_name, Time created) {
  by_name_.at(namespace_name).created = created;
}

void LeaseTable::erase(const std::string& namespace_name) {
  const auto lease = by_name_.find(namespace_name);
  if (lease == by_name_.end()) return;
  const auto owner = by_owner_.find(lease->second.owner);
  owner->second.erase(namespace_name);
  if (owner->second.empty()) by_owner_.erase(owner);
  closing_.erase(namespace_name);
  by_name_.erase(lease);
}

const Lease* LeaseTable::find(const std::string& namespace_name) const {
  const auto lease = by_name_.find(namespace_name);
  return lease == by_name_.end() ? nullptr : &lease->second;
}

const std::set<std::string>& LeaseTable::namespaces_of(const std::string& owner) const {
  static const std::set<std::string> kNone;
  const auto found = by_owner_.find(owner);
  return found == by_owner_.end() ? kNone : found->second;
}

}  // namespace bidgate::cluster
