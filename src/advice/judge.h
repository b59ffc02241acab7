#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "bidgate/advice/check.h"
#include "bidgate/policy/decide.h"
#include "bidgate/policy/price.h"
#include "pinning.h"

namespace bidgate::advice {

// The reasons that a trial overlooks, because a later step will see to them.
enum class Excuse : std::uint8_t { Nothing, Price, PriceAndRatios };

// Puts drafts through decide(), as the chain and the provider would.
class Judge {
 public:
  explicit Judge(const Inquiry& inquiry);

  const policy::ClusterView& view() const { return inquiry_.view; }
  const policy::Settings& settings() const { return inquiry_.settings; }
  // Those of the eligible nodes, the cheapest first.
  const std::vector<Card>& cards() const { return cards_; }

  // Without notes. It takes at least one decision, however late it is.
  Verdict verdict(const Draft& draft);

  // False for every draft once the inquiry has been cut short. Most trials near the edge fail, and
  // a long search for each would be most of the time.
  bool passes(const Draft& draft, Excuse excuse = Excuse::Nothing,
              policy::Effort effort = policy::Effort::Brief);

  // Whether each of its reasons is overlooked, by the excuse or by observe mode.
  bool excused(const policy::Decision& decision, Excuse excuse) const;

  bool may_go_on();
  bool cut_short() const { return cut_short_; }

 private:
  // A choice of models, with bounds on its price that need no placement.
  struct Choice {
    Order order;
    Decimal least;
    Decimal most;
    bool fails = false;
  };

  policy::Request request_for(const Draft& draft) const;
  bool passes(const Draft& draft, Order order, Excuse excuse, policy::Effort effort) const;
  Decimal price_bound(const Order& order, policy::Unplaced card) const;
  // Of those that pass but for the price, the one whose price comes first in `Before`'s order.
  template <typename Before>
  std::optional<Verdict> first_by_price(const Draft& draft, std::vector<Choice>& choices,
                                        Decimal Choice::* bound);
  void choose_models(const Draft& draft, const Pinnings& pinnings, Verdict& verdict);
  Pinnings pinnings_of(const Draft& draft, const Order& order) const;

  const Inquiry& inquiry_;
  std::vector<Card> cards_;
  std::size_t last_to_pass_ = 0;  // Among the pinnings. Trials are alike, so it is tried first.
  bool cut_short_ = false;
};

}  // namespace bidgate::advice
