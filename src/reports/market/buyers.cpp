#include "buyers.h"

#include <fmt/core.h>

#include <functional>

namespace bidgate::reports {
namespace {

constexpr std::hash<std::string_view> kHashOf;

}  // namespace

// An owner who is dropped never comes back, so those who are kept have their whole history.
Buyer* Buyers::find(std::uint64_t hash) {
  if (hash > highest_hash_) return nullptr;
  Buyer* buyer = &by_hash_[hash];
  if (by_hash_.size() <= kMaxOwners) return buyer;
  highest_hash_ = by_hash_.rbegin()->first - 1;
  by_hash_.erase(highest_hash_ + 1);
  return hash > highest_hash_ ? nullptr : buyer;
}

void Buyers::add_bid(std::string_view owner, bool won) {
  if (Buyer* buyer = find(kHashOf(owner))) ++(won ? buyer->won : buyer->lost);
}

void Buyers::add_sale(std::string_view owner, const Sale& sale) {
  Buyer* buyer = find(kHashOf(owner));
  if (buyer == nullptr) return;
  buyer->usage += sale.usage;
  const auto leases = static_cast<std::size_t>(++buyer->leases);
  if (leases <= kMaxSalesEach) return buyer->sales.push_back(sale);
  // Reservoir sampling, with a draw that no other owner's orders can change.
  const std::size_t place = kHashOf(fmt::format("{} {}", owner, leases)) % leases;
  if (place < kMaxSalesEach) buyer->sales[place] = sale;
}

Usage Buyers::share_of(Usage whole) const {
  constexpr int kHalf = 32;
  return whole * ((highest_hash_ >> kHalf) + 1) >> kHalf;
}

}  // namespace bidgate::reports
