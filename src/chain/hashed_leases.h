#pragma once

#include <cstdint>
#include <vector>

#include "bidgate/model/order_id.h"

namespace bidgate::chain {

// A set of leases in 16 bytes each, with the number of the census in which each was put.
class HashedLeases {
 public:
  // Past the limit, it does nothing.
  void put(const OrderId& id, std::int64_t census);
  void erase(const OrderId& id);
  void erase_before(std::int64_t census);
  bool contains(const OrderId& id) const;
  std::int64_t size() const { return std::ssize(entries_); }

 private:
  struct Entry {
    std::size_t hash = 0;
    std::int64_t census = 0;
  };

  std::vector<Entry> entries_;  // By hash.
};

}  // namespace bidgate::chain
