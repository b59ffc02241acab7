#include "bidgate/cluster/lease_table.h"

#include <tuple>

namespace bidgate::cluster {
namespace {

auto owner_and_name(const Lease* lease) {
  return std::tie(lease->owner, lease->namespace_name);
}

}  // namespace

void LeaseTable::put(const Lease& lease) {
  erase(lease.namespace_name);
  by_owner_.insert(place_of(lease), &by_name_.insert(Entry{lease}).first->lease);
  if (lease.closing) closing_.insert(lease.namespace_name);
}

void LeaseTable::set_created(const std::string& namespace_name, Time created) {
  by_name_.find(namespace_name)->lease.created = created;
}

void LeaseTable::erase(const std::string& namespace_name) {
  const auto entry = by_name_.find(namespace_name);
  if (entry == by_name_.end()) return;
  by_owner_.erase(place_of(entry->lease));
  closing_.erase(namespace_name);
  by_name_.erase(entry);
}

const Lease* LeaseTable::find(const std::string& namespace_name) const {
  const auto entry = by_name_.find(namespace_name);
  return entry == by_name_.end() ? nullptr : &entry->lease;
}

std::vector<const Lease*>::iterator LeaseTable::place_of(const Lease& lease) {
  return std::ranges::lower_bound(by_owner_, owner_and_name(&lease), {}, owner_and_name);
}

std::span<const Lease* const> LeaseTable::after(const Lease& last) const {
  return {std::ranges::upper_bound(by_owner_, owner_and_name(&last), {}, owner_and_name),
          by_owner_.end()};
}

}  // namespace bidgate::cluster
