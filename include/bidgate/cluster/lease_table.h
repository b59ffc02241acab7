#pragma once

#include <set>
#include <string>
#include <unordered_map>

#include "bidgate/model/objects.h"

namespace bidgate::cluster {

// The leases' namespaces, by name and by owner. Like a PodTable, it is filled off the state thread.
class LeaseTable {
 public:
  void put(const Lease& lease);
  void erase(const std::string& namespace_name);
  void set_created(const std::string& namespace_name, Time created);

  const Lease* find(const std::string& namespace_name) const;
  const std::set<std::string>& namespaces_of(const std::string& owner) const;
  const std::unordered_map<std::string, Lease>& all() const { return by_name_; }
  const std::set<std::string>& closing() const { return closing_; }

 private:
  std::unordered_map<std::string, Lease> by_name_;
  std::unordered_map<std::string, std::set<std::string>> by_owner_;
  std::set<std::string> closing_;
};

}  // namespace bidgate::cluster
