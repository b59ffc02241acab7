#include "bidgate/cluster/lease_table.h"

namespace bidgate::cluster {

void LeaseTable::put(const Lease& lease) {
  erase(lease.namespace_name);
  by_owner_.insert(&by_name_.insert(Entry{lease}).first->lease);
  if (lease.closing) closing_.insert(lease.namespace_name);
}

void LeaseTable::set_created(const std::string& namespace_name, Time created) {
  by_name_.find(namespace_name)->lease.created = created;
}

void LeaseTable::erase(const std::string& namespace_name) {
  const auto entry = by_name_.find(namespace_name);
  if (entry == by_name_.end()) return;
  by_owner_.erase(&entry->lease);
  closing_.erase(namespace_name);
  by_name_.erase(entry);
}

const Lease* LeaseTable::find(const std::string& namespace_name) const {
  const auto entry = by_name_.find(namespace_name);
  return entry == by_name_.end() ? nullptr : &entry->lease;
}

}  // namespace bidgate::cluster
