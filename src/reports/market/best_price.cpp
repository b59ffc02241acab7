#include "best_price.h"

#include <algorithm>
#include <random>

namespace bidgate::reports {
namespace {

constexpr std::size_t kResamples = 200;

// The value that `measure` gives for the owner at this place, counting from the lowest.
auto at_rank(const std::vector<Prospects>& owners, std::size_t rank, auto measure) {
  std::vector<decltype(measure(owners.front()))> values;
  values.reserve(owners.size());
  for (const Prospects& owner : owners) values.push_back(measure(owner));
  std::ranges::sort(values);
  return values[rank];
}

// How much would be leased at each price, with no owner able to set it.
class DemandCurve {
 public:
  DemandCurve(const std::vector<Prospects>& owners, Usage supply) : supply_(supply) {
    // The top few owners, and the top tenth, count for no more than the last of them: in size, and
    // in what they would pay.
    const std::size_t last_of_top = owners.size() - (3 + owners.size() / 10);
    const Usage largest =
        at_rank(owners, last_of_top, [](const Prospects& owner) { return owner.usage; });
    const UnitPrice dearest = at_rank(owners, last_of_top, [](const Prospects& owner) {
      return std::ranges::max(owner.sample, {}, &Prospect::ceiling).ceiling;
    });
    cheapest_ = at_rank(owners, 1, [](const Prospects& owner) {
      return std::ranges::min(owner.sample, {}, &Prospect::ceiling).ceiling;
    });

    std::size_t prospects = 0;
    for (const Prospects& owner : owners) prospects += owner.sample.size();
    steps_.reserve(prospects);
    for (std::size_t at = 0; at < owners.size(); ++at) {
      Usage sampled = 0;
      for (const Prospect& one : owners[at].sample) sampled += one.usage;
      for (const auto& [ceiling, usage] : owners[at].sample) {
        if (ceiling < cheapest_) continue;
        steps_.push_back({std::min(ceiling, dearest), at,
                          std::min(owners[at].usage, largest) * usage / sampled});
      }
    }
    std::ranges::sort(steps_, std::greater{}, &Step::price);
  }

  // Each owner counts as many times as it was drawn.
  UnitPrice best(const std::vector<int>& draws) const {
    UnitPrice best = cheapest_;
    Int128 most = 0;
    Usage leased = 0;
    for (auto step = steps_.begin(); step != steps_.end() && leased < supply_; ++step) {
      leased = std::min(leased + step->usage * draws[step->owner], supply_);
      if (leased * step->price <= most) continue;
      most = leased * step->price;
      best = step->price;
    }
    return best;
  }

  Usage at(UnitPrice price) const {
    Usage leased = 0;
    for (const Step& step : steps_) leased += step.price >= price ? step.usage : 0;
    return leased;
  }

 private:
  struct Step {
    UnitPrice price;
    std::size_t owner;
    Usage usage;
  };

  Usage supply_;
  UnitPrice cheapest_ = 0;   // That more than one owner paid.
  std::vector<Step> steps_;  // The dearest first.
};

}  // namespace

std::optional<PriceAdvice> best_price(const std::vector<Prospects>& owners, Usage supply) {
  if (owners.size() < kOwnersForAdvice) return std::nullopt;
  const DemandCurve demand(owners, supply);
  // Seeded, so that the same history gives the same advice.
  std::mt19937_64 random(owners.size());
  std::vector<UnitPrice> found(kResamples);
  for (UnitPrice& price : found) {
    std::vector<int> draws(owners.size());
    for (std::size_t left = owners.size(); left > 0; --left) ++draws[random() % owners.size()];
    price = demand.best(draws);
  }
  std::ranges::sort(found);
  // Resamples vary less than markets do: 19 in 20 of them hold the truth about 9 times in 10.
  constexpr std::size_t kTail = kResamples / 40;
  const UnitPrice price = found[kResamples / 2];
  return PriceAdvice{price, found[kTail], found[kResamples - 1 - kTail],
                     demand.at(found[kTail]) >= supply};
}

}  // namespace bidgate::reports
