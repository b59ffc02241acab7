#include "bidgate/reports/market.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "advice.h"
#include "best_price.h"

namespace bidgate::reports {
namespace {

// With fewer, one owner could set a median.
constexpr std::size_t kOwnersForMedian = 3;

struct Trade {
  std::int64_t leases = 0;
  api::DecidedBids bids;
  Buyers buyers;
};

void count_bid(Trade& trade, const OrderStory& story) {
  if (!story.lease) {
    if (story.our_bid && story.closed) ++trade.bids.nobody_leased;
    return;
  }
  const bool won = story.lease->ours;
  if (!won && (!story.our_bid || story.our_bid_closed)) return;
  ++(won ? trade.bids.won : trade.bids.lost);
  trade.buyers.add_bid(story.id.owner, won);
}

UnitPrice median_of(std::vector<UnitPrice> prices) {
  std::ranges::sort(prices);
  return (prices[(prices.size() - 1) / 2] + prices[prices.size() / 2]) / 2;
}

// Each owner's median, in order.
std::vector<UnitPrice> owners_prices(const Buyers& buyers, UnitPrice Sale::* price) {
  std::vector<UnitPrice> medians;
  for (const auto& [hash, buyer] : buyers.by_hash()) {
    std::vector<UnitPrice> prices;
    prices.reserve(buyer.sales.size());
    for (const Sale& sale : buyer.sales) prices.push_back(sale.*price);
    if (!prices.empty()) medians.push_back(median_of(std::move(prices)));
  }
  std::ranges::sort(medians);
  return medians;
}

// The mean of each owner's own share, which `part_and_whole` gives.
std::optional<std::int64_t> owners_percent(const Buyers& buyers, auto part_and_whole) {
  std::int64_t millionths = 0;
  std::int64_t owners = 0;
  for (const auto& [hash, buyer] : buyers.by_hash()) {
    const auto [part, whole] = part_and_whole(buyer);
    if (whole == 0) continue;
    millionths += part * policy::kMillion / whole;
    ++owners;
  }
  if (std::cmp_less(owners, kOwnersForMedian)) return std::nullopt;
  return (millionths / owners * 100 + policy::kMillion / 2) / policy::kMillion;
}

api::ProductMarket market_of(const Product& product, const Trade& trade, Duration period) {
  const Buyers& buyers = trade.buyers;
  const std::vector<UnitPrice> paid = owners_prices(buyers, &Sale::paid);
  api::ProductMarket market{.per = product.is_gpu() ? "gpu" : "cpu",
                            .supply = product.supply_millis / kMillisPerUnit,
                            .rate = {product.rate},
                            .leases = trade.leases,
                            .owners = std::ssize(paid),
                            .bids = trade.bids};
  if (product.is_gpu()) market.gpu_model = product.cards.front().card.model;
  const UnitPrice typical = paid.empty() ? 0 : median_of(owners_prices(buyers, &Sale::ours));
  if (paid.size() >= kOwnersForMedian) {
    market.median = api::Money{in_usd(median_of(paid))};
    market.our_price = api::Money{in_usd(typical)};
  }
  if (paid.size() >= kOwnersForAdvice) {
    const std::size_t quarter = (paid.size() - 1) / 4;
    market.lower_quartile = api::Money{in_usd(paid[quarter])};
    market.upper_quartile = api::Money{in_usd(paid[paid.size() - 1 - quarter])};
  }
  market.paid_ours_or_more_percent = owners_percent(buyers, [](const Buyer& buyer) {
    const auto as_much = [](const Sale& sale) { return sale.paid >= sale.ours; };
    return std::pair(std::ranges::count_if(buyer.sales, as_much), std::ssize(buyer.sales));
  });
  market.win_rate_percent = owners_percent(
      buyers, [](const Buyer& buyer) { return std::pair(buyer.won, buyer.won + buyer.lost); });
  advise(market, product, buyers, typical, period);
  return market;
}

}  // namespace

api::Market report_market(const EachStory& each_story, Time until, const policy::ClusterView& view,
                          const policy::Settings& settings) {
  const Catalogue catalogue(view, settings);
  api::Market report{.from = until, .to = until};
  std::map<const Product*, Trade> trades;
  std::int64_t unpriced = 0;
  each_story([&](const OrderStory& story) {
    ++report.orders;
    report.from = std::min(report.from, story.created);
    const Product* product = catalogue.product_of(story);
    if (product == nullptr) return;
    Trade& trade = trades[product];
    count_bid(trade, story);
    if (const std::optional<Sale> sale = catalogue.sale_of(story, *product, until)) {
      ++trade.leases;
      trade.buyers.add_sale(story.id.owner, *sale);
    } else if (story.lease) {
      ++unpriced;
    }
  });

  for (const auto& [model, product] : catalogue.products()) {
    report.markets.push_back(market_of(product, trades[&product], until - report.from));
  }
  std::ranges::stable_partition(report.markets,
                                [](const auto& market) { return market.gpu_model.has_value(); });
  if (unpriced > 0) {
    report.notes.push_back(fmt::format(
        "Leases left out, as their worth in USD is not known: {}. For uakt, set pricing.akt.",
        unpriced));
  }
  if (!settings.pricing.scarcity.empty()) {
    report.notes.emplace_back("Your prices are before pricing.scarcity.");
  }
  if (!view.doubt.empty()) report.notes.push_back("Your supply may be wrong: " + view.doubt + ".");
  return report;
}

}  // namespace bidgate::reports
