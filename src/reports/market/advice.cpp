#include "advice.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "best_price.h"

namespace bidgate::reports {
namespace {

// Orders differ in what comes with each GPU or CPU. This turns what one would bear into the price
// of our typical order under the same rates: a GPU's rate moves alone, and the others together.
class RateScale {
 public:
  RateScale(const Product& product, UnitPrice typical)
      : gpu_(product.is_gpu()),
        rate_(static_cast<UnitPrice>(std::min(product.rate, kDearestMonth).attos() /
                                     kAttosPerUnitPrice)),
        typical_(std::max<UnitPrice>(typical, 1)) {}

  // 0 if even a rate of nothing would be too dear.
  UnitPrice ceiling_of(const Sale& sale) const {
    if (!gpu_) return sale.ours == 0 ? 0 : scaled(typical_, sale.ceiling, sale.ours);
    const UnitPrice ceiling = typical_ + sale.ceiling - sale.ours;
    return rate_at(ceiling) > 0 ? ceiling : 0;
  }
  UnitPrice rate_at(UnitPrice price) const {
    return gpu_ ? rate_ + price - typical_ : scaled(rate_, price, typical_);
  }
  std::int64_t percent_at(UnitPrice price) const { return scaled(100, price, typical_); }

 private:
  static std::int64_t scaled(std::int64_t value, UnitPrice times, UnitPrice over) {
    return static_cast<std::int64_t>(std::min<Int128>(Int128{value} * times / over, Decimal::kOne));
  }

  bool gpu_;
  UnitPrice rate_;
  UnitPrice typical_;
};

std::vector<Prospects> prospects_of(const Buyers& buyers, const RateScale& scale) {
  std::vector<Prospects> owners;
  for (const auto& [hash, buyer] : buyers.by_hash()) {
    Prospects owner;
    owner.sample.reserve(buyer.sales.size());
    Usage sampled = 0;
    for (const Sale& sale : buyer.sales) {
      sampled += sale.usage;
      const UnitPrice ceiling = scale.ceiling_of(sale);
      if (sale.usage == 0 || ceiling <= 0) continue;
      owner.sample.push_back({ceiling, sale.usage});
      owner.usage += sale.usage;
    }
    if (sampled == 0 || owner.sample.empty()) continue;
    owner.usage = buyer.usage * owner.usage / sampled;
    owners.push_back(std::move(owner));
  }
  return owners;
}

std::string confidence_in(const PriceAdvice& advice, std::size_t owners) {
  const UnitPrice width = advice.high - advice.low;
  if (owners >= 30 && width * 4 <= advice.price) return "high";
  return owners >= 15 && width * 2 <= advice.price ? "medium" : "low";
}

std::string what_to_do(const api::ProductMarket& market, const api::BestPrice& best,
                       bool in_range) {
  if (in_range) {
    return fmt::format(
        "{}, so there is no clear gain in changing it.",
        best.low.amount == best.high.amount ? "That is your price" : "Your price is in that range");
  }
  if (market.gpu_model) {
    return fmt::format("That is a rate of {} in pricing.usd_per_month.gpu, where you have {}.",
                       best.rate.str(), market.rate.str());
  }
  return fmt::format("That is {}% of each rate and of the minimum: cpu at {}, where you have {}.",
                     best.percent_of_ours, best.rate.str(), market.rate.str());
}

// Of the owners with a lease, only those count whom some price would have won.
std::string too_few(std::int64_t owners, std::int64_t winnable) {
  if (owners == 0) return "there is no lease to go by";
  if (winnable == owners) return "only " + counted(owners, "owner") + " had a lease";
  return (winnable == 0 ? "no owner" : fmt::format("only {} of {} owners", winnable, owners)) +
         " had an order that you could have won at some price";
}

bool often_unopposed(const Buyers& buyers, std::int64_t owners) {
  const auto unopposed = std::ranges::count_if(buyers.by_hash(), [](const auto& entry) {
    return std::ranges::any_of(entry.second.sales, &Sale::unopposed);
  });
  return unopposed * 4 > owners;
}

// So that a price which undercuts a rival still does.
api::Money to_cent_below(UnitPrice price) {
  constexpr UnitPrice kCent = 100;
  return {in_usd(price - price % kCent)};
}

}  // namespace

void advise(api::ProductMarket& market, const Product& product, const Buyers& buyers,
            UnitPrice typical, Duration period) {
  const RateScale scale(product, typical);
  const std::vector<Prospects> owners = prospects_of(buyers, scale);
  const std::int64_t seconds = std::max<std::int64_t>(period / std::chrono::seconds(1), 1);
  const auto found = best_price(owners, buyers.share_of(Usage{product.supply_millis} * seconds));
  if (!found) {
    market.advice =
        fmt::format("No advice: {}, and advice needs {} owners, so that none can sway it.",
                    too_few(market.owners, std::ssize(owners)), kOwnersForAdvice);
    return;
  }

  const api::BestPrice best{.price = to_cent_below(found->price),
                            .low = to_cent_below(found->low),
                            .high = to_cent_below(found->high),
                            .rate = to_cent_below(scale.rate_at(found->price)),
                            .percent_of_ours = scale.percent_at(found->price),
                            .confidence = confidence_in(*found, owners.size()),
                            .owners = std::ssize(owners),
                            .sells_out = found->sells_out};
  market.best = best;
  const std::string range = best.low.amount == best.high.amount
                                ? ""
                                : fmt::format(": likely {} to {}", best.low.str(), best.high.str());
  market.advice =
      fmt::format("{} would have earned most, with {} confidence{}, going by {} owners. {}",
                  best.price.str(), best.confidence, range, best.owners,
                  what_to_do(market, best, found->low <= typical && typical <= found->high));
  if (best.sells_out) market.advice += " There is demand for all that you have.";
  if (often_unopposed(buyers, best.owners)) {
    market.advice += " You often won with no rival, so tenants may pay more than this can show.";
  }
}

}  // namespace bidgate::reports
