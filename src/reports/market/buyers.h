#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string_view>
#include <vector>

#include "sale.h"

namespace bidgate::reports {

// One owner's dealings in one product.
struct Buyer {
  std::int64_t won = 0, lost = 0;  // Our bids.
  std::int64_t leases = 0;
  Usage usage = 0;          // Of them all.
  std::vector<Sale> sales;  // A fair sample of them.
};

// A product's buyers, in bounded memory. Of too many, a fair sample is kept.
class Buyers {
 public:
  static constexpr std::size_t kMaxOwners = 2000;
  static constexpr std::size_t kMaxSalesEach = 32;

  void add_bid(std::string_view owner, bool won);
  void add_sale(std::string_view owner, const Sale& sale);

  const std::map<std::uint64_t, Buyer>& by_hash() const { return by_hash_; }
  // The part of an amount that falls to the owners who were kept.
  Usage share_of(Usage whole) const;

 private:
  Buyer* find(std::uint64_t hash);

  std::map<std::uint64_t, Buyer> by_hash_;
  std::uint64_t highest_hash_ = std::numeric_limits<std::uint64_t>::max();
};

}  // namespace bidgate::reports
