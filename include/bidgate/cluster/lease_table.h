#pragma once

#include <algorithm>
#include <functional>
#include <ranges>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "bidgate/model/objects.h"

namespace bidgate::cluster {

// The leases' namespaces, by name and by owner. Like a PodTable, it is filled off the state thread.
class LeaseTable {
 public:
  LeaseTable() = default;
  LeaseTable(LeaseTable&&) = default;
  LeaseTable& operator=(LeaseTable&&) = default;

  void put(const Lease& lease);
  void erase(const std::string& namespace_name);
  void set_created(const std::string& namespace_name, Time created);

  const Lease* find(const std::string& namespace_name) const;
  auto of_owner(std::string_view owner) const {
    return std::ranges::equal_range(
        by_owner_, owner, {}, [](const Lease* lease) -> std::string_view { return lease->owner; });
  }
  // By owner and name, from the first that comes after `last`, which need not be there.
  std::span<const Lease* const> after(const Lease& last) const;
  auto all() const {
    return std::views::transform(by_name_,
                                 [](const Entry& entry) -> const Lease& { return entry.lease; });
  }
  const std::set<std::string>& closing() const { return closing_; }

 private:
  // A map would keep each name twice.
  struct Entry {
    mutable Lease lease;  // All but its name.

    // If it could throw, the set would keep a hash beside each entry.
    operator std::string_view() const noexcept { return lease.namespace_name; }
  };

  struct ByName : std::hash<std::string_view> {
    using is_transparent = void;
  };
  struct SameName : std::equal_to<std::string_view> {
    using is_transparent = void;
  };

  std::vector<const Lease*>::iterator place_of(const Lease& lease);

  std::unordered_set<Entry, ByName, SameName> by_name_;
  std::vector<const Lease*> by_owner_;  // Into by_name_, sorted by owner and name.
  std::set<std::string> closing_;
};

}  // namespace bidgate::cluster
