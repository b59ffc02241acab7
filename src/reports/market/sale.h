#pragma once

// What one order's story says about the market for something that we sell.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bidgate/model/chain.h"
#include "bidgate/policy/cluster_view.h"

namespace bidgate::reports {

// A whole order's price for each of its GPUs, or else CPUs, in ten-thousandths of a USD a month.
using UnitPrice = std::int64_t;
inline constexpr std::int64_t kAttosPerUnitPrice = Decimal::kOne / 10'000;
// Anything dearer is no real price, and could overflow.
inline constexpr Decimal kDearestMonth{1'000'000'000};
inline Decimal in_usd(UnitPrice price) {
  return Decimal::from_attos(Int128{price} * kAttosPerUnitPrice);
}

inline constexpr std::int64_t kMillisPerUnit = kMillisPerCpu;

// Thousandths of a GPU or CPU, times seconds.
using Usage = Int128;

// One GPU model, or all work without GPUs.
struct Product {
  std::vector<InstalledCards> cards;  // The commonest first.
  std::int64_t supply_millis = 0;     // Thousandths of a GPU or CPU.
  Decimal rate;

  bool is_gpu() const { return !cards.empty(); }
};

struct Sale {
  UnitPrice paid = 0;
  UnitPrice ours = 0;      // At today's rates.
  UnitPrice ceiling = 0;   // The most at which it could have been ours.
  bool unopposed = false;  // We won, and nobody else bid.
  Usage usage = 0;         // Times our chance of it at that price or less.
};

// What we sell, and for how much.
class Catalogue {
 public:
  Catalogue(const policy::ClusterView& view, const policy::Settings& settings);

  // By GPU model. Work without GPUs has the empty name.
  const std::map<std::string, Product>& products() const { return products_; }

  // Null if the order is unknown, mixes models, or is for a card that we lack.
  const Product* product_of(const OrderStory& story) const;

  // Of a story with a lease and that product. Nothing if its coin's worth is unknown.
  std::optional<Sale> sale_of(const OrderStory& story, const Product& product, Time until) const;

 private:
  Decimal our_price(Order order, const Product& product) const;

  std::map<std::string, Product> products_;
  policy::ClusterView kinds_of_node_;  // One of each, since pricing looks through them all.
  policy::Settings list_prices_;
};

}  // namespace bidgate::reports
