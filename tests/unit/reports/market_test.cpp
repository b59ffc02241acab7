#include "bidgate/reports/market.h"

#include <random>

#include "support/builders.h"
#include "support/catch.h"

namespace bidgate::reports {
namespace {

using namespace testing;
using std::chrono::days;
using std::chrono::hours;

constexpr Time kMonthStart{days(20'000)};
constexpr Time kMonthEnd = kMonthStart + days(30);

// With a million blocks a month, a price for each block is also one in USD a month.
Coins monthly(std::int64_t usd) {
  return {"uact", Decimal{usd}};
}

std::int64_t dollars(const std::optional<api::Money>& money) {
  return money ? static_cast<std::int64_t>(money->amount.attos() / Decimal::kOne) : -1;
}

// We ask 1,000 for an a100, and 10 more for the CPU and memory of a usual order.
struct Trading {
  explicit Trading(std::int64_t gpus = 10'000) : view(view_of({gpu_node("n", 100'000, gpus)})) {
    settings.pricing.blocks_per_month = 1'000'000;
    settings.pricing.cpu = Decimal{2};
    settings.pricing.memory = Decimal{2};
    settings.pricing.gpu = {{"a100", Decimal{1000}}};
  }

  // A rival's, as the only bid, for the whole month. The reference lasts until the next.
  OrderStory& lease(std::int64_t owner, std::int64_t usd,
                    const Service& service = gpu_service(1, 4)) {
    return stories.emplace_back(
        OrderStory{.id = {"akash1owner" + std::to_string(owner)},
                   .created = kMonthStart,
                   .order = order_of({service}),
                   .rival_bids = 1,
                   .lowest_rival = monthly(usd),
                   .lease = ChainLease{.price = monthly(usd), .started = kMonthStart}});
  }
  OrderStory& win(std::int64_t owner, std::int64_t usd, std::optional<Coins> rival) {
    OrderStory& story = lease(owner, usd);
    story.our_bid = monthly(usd);
    story.lease->ours = true;
    story.rival_bids = rival ? 1 : 0;
    story.lowest_rival = std::move(rival);
    return story;
  }

  api::Market report() const {
    const auto each = [&](const auto& visit) { std::ranges::for_each(stories, visit); };
    return report_market(each, kMonthEnd, view, settings);
  }
  api::ProductMarket a100() const { return report().markets.front(); }
  std::int64_t best() const {
    const api::ProductMarket market = a100();
    return market.best ? dollars(market.best->price) : -1;
  }

  policy::ClusterView view;
  policy::Settings settings;
  std::vector<OrderStory> stories;
};

TEST_CASE_METHOD(Trading, "winning prices are for each GPU, and the advice is a rate") {
  // Each order leaves 800 a GPU, once the rest of it is paid for at our rates.
  for (int owner = 0; owner < 3; ++owner) lease(owner, 810);
  for (int owner = 3; owner < 5; ++owner) lease(owner, 2 * (1600 + 202), gpu_service(2, 100, 2));
  const api::ProductMarket market = a100();
  CHECK(market.gpu_model == "a100");
  CHECK(dollars(market.lower_quartile) == 810);
  CHECK(dollars(market.median) == 810);
  CHECK(dollars(market.upper_quartile) == 901);
  CHECK(dollars(market.our_price) == 1010);
  CHECK(market.paid_ours_or_more_percent == 0);
  REQUIRE(market.best);
  CHECK(market.best->price.str() == "809.99");
  CHECK(market.best->rate.str() == "799.99");
  CHECK(market.best->confidence == "low");
}

TEST_CASE_METHOD(Trading, "work without GPUs is compared with our price for the same order") {
  settings.overcommit.cpu = 2;
  for (int owner = 0; owner < 5; ++owner) lease(owner, 3 * (owner + 2), cpu_service(owner + 1));
  const api::ProductMarket market = report().markets.back();
  CHECK((market.per == "cpu" && market.leases == 5 && a100().leases == 0));
  CHECK(market.median->str() == "2.00");  // 12 for the 6 CPUs that the tenant asked for.
  CHECK(market.paid_ours_or_more_percent == 100);
  REQUIRE(market.best);
  CHECK(market.best->percent_of_ours == 149);
  CHECK(market.best->rate.str() == "2.99");
}

TEST_CASE_METHOD(Trading, "a lease counts under the card that won, if we have one like it") {
  Service either = gpu_service(1, 4);
  either.cards.push_back(card("h100"));
  lease(1, 900, either).lease->cards = {card("a100")};
  lease(2, 900, gpu_service(1, 4, 1, Card{"nvidia"})).lease->cards = {card("a100")};
  CHECK(a100().leases == 2);
  lease(3, 900, either).lease->cards = {card("h100")};
  lease(4, 900, either);
  lease(5, 900, gpu_service(1, 4, 1, card("a100", "40Gi")));
  lease(6, 900).order->services.push_back(gpu_service(1, 4, 1, card("h100")));
  lease(7, 900).order.reset();
  CHECK(a100().leases == 2);
  CHECK(report().markets.size() == 2);
  CHECK(report().markets.back().leases == 0);
}

TEST_CASE_METHOD(Trading, "a price in AKT is taken at the rate of its day, or else today's") {
  for (int owner = 0; owner < 3; ++owner) lease(owner, 300).lease->price.denom = "uakt";
  CHECK(a100().leases == 0);
  CHECK_THAT(report().notes.at(0), ContainsSubstring("not known: 3"));
  settings.pricing.akt_usd = Decimal{2};
  CHECK(dollars(a100().median) == 600);
  for (OrderStory& story : stories) story.usd_per_coin = Decimal::parse("1.5");
  CHECK(dollars(a100().median) == 450);
}

TEST_CASE_METHOD(Trading, "the win rate is of decided bids, and each owner has one vote") {
  win(1, 1010, {});
  for (int again = 0; again < 50; ++again) lease(2, 900).our_bid = monthly(1010);
  CHECK_FALSE(a100().win_rate_percent);
  win(3, 1010, {});
  lease(3, 900).our_bid = monthly(1010);
  lease(4, 900);
  win(5, 1010, {}).lease.reset();
  win(6, 1010, {}).lease.reset();
  stories.back().closed = kMonthEnd;
  const api::ProductMarket market = a100();
  CHECK((market.bids.won == 2 && market.bids.lost == 51 && market.bids.nobody_leased == 1));
  CHECK(market.win_rate_percent == 50);
}

TEST_CASE_METHOD(Trading, "too few owners get no figures, however many their leases") {
  for (int again = 0; again < 100; ++again) lease(again % 2, 900);
  CHECK((!a100().median && !a100().our_price && !a100().paid_ours_or_more_percent));
  lease(2, 900);
  lease(3, 900);
  CHECK((a100().median && !a100().upper_quartile && !a100().best));
  CHECK(
      a100().advice ==
      "No advice: only 4 owners had a lease, and advice needs 5 owners, so that none can sway it.");
}

TEST_CASE_METHOD(Trading, "with no advice, the cause comes first") {
  CHECK_THAT(a100().advice, ContainsSubstring("No advice: there is no lease to go by,"));
  lease(0, 900);
  CHECK_THAT(a100().advice, ContainsSubstring("No advice: only 1 owner had a lease,"));
  for (int owner = 1; owner < 5; ++owner) lease(owner, 900).our_bid = monthly(400);
  CHECK_THAT(
      a100().advice,
      ContainsSubstring("No advice: only 1 of 5 owners had an order that you could have won"));
  stories.front().our_bid = monthly(400);
  CHECK_THAT(a100().advice, ContainsSubstring("No advice: no owner had an order that you could"));
}

TEST_CASE_METHOD(Trading, "long leases count for more than short ones") {
  for (int owner = 0; owner < 40; ++owner) lease(owner, owner < 20 ? 700 : 1000);
  CHECK(best() == 699);
  for (int owner = 0; owner < 20; ++owner) stories.at(owner).lease->ended = kMonthStart + hours(1);
  CHECK(best() == 999);
}

TEST_CASE("with more demand than GPUs, the best price is higher") {
  Trading few(8);
  for (int owner = 0; owner < 40; ++owner) few.lease(owner, owner < 20 ? 700 : 1000);
  CHECK(few.best() == 999);
  CHECK(few.a100().best->sells_out);
}

TEST_CASE_METHOD(Trading, "our own wins show only what rivals leave room for") {
  for (int owner = 0; owner < 10; ++owner) win(owner, 1010, {});
  CHECK(best() == 1010);
  CHECK_THAT(a100().advice,
             ContainsSubstring("low confidence, going by 10 owners. That is your price"));
  CHECK_THAT(a100().advice, ContainsSubstring("no clear gain") && ContainsSubstring("no rival"));
  for (OrderStory& story : stories) story.lowest_rival = monthly(1500);
  CHECK(best() == 1499);
}

TEST_CASE_METHOD(Trading, "an order that no price would have won does not lower the advice") {
  for (int owner = 0; owner < 50; ++owner) lease(owner, owner < 40 ? 500 : 1200);
  CHECK(best() == 499);
  const auto spoil = GENERATE(
      as<void (*)(OrderStory&)>(), [](OrderStory& story) { story.our_bid = monthly(400); },
      [](OrderStory& story) { story.causes = {{std::string(causes::kAuditor)}}; },
      [](OrderStory& story) {
        story.causes = {{std::string(causes::kNotChecked), std::string(causes::kIpSetting)}};
      },
      [](OrderStory& story) { story.call = HookCall{.reasons = {{"ratio"}}}; },
      [](OrderStory& story) {
        story.lowest_rival = monthly(400);
        story.rival_bids = 19;
      });
  std::for_each(stories.begin(), stories.begin() + 40, spoil);
  CHECK(best() == 1199);
  CHECK(dollars(a100().median) == 500);
}

TEST_CASE("of too many owners a sample is kept, with its share of the supply") {
  // At 1,000 the dearer half would fill a third of the GPUs.
  Trading busy(9000);
  for (int owner = 0; owner < 6000; ++owner) busy.lease(owner, owner % 2 == 0 ? 700 : 1000);
  CHECK((busy.a100().leases == 6000 && busy.a100().owners == 2000));
  CHECK(busy.best() == 699);
  busy.view = view_of({gpu_node("n", 100'000, 3300)});
  CHECK(busy.best() == 999);
}

// Three rivals bid on each order, and we do not. Some tenants choose among the bids at random.
class Tenants {
 public:
  static constexpr std::int64_t kOrdersEach = 2;
  static constexpr std::int64_t kMeanHours = 24;

  Tenants(std::uint32_t seed, std::int64_t careless_percent)
      : random_(seed), careless_percent_(careless_percent) {}

  std::int64_t between(std::int64_t least, std::int64_t most) {
    return least +
           static_cast<std::int64_t>(random_() % static_cast<std::uint64_t>(most - least + 1));
  }

  void trade(Trading& market, std::int64_t owners) {
    for (std::int64_t owner = 0; owner < owners; ++owner) {
      const std::int64_t level = between(500, 1500);
      for (std::int64_t left = kOrdersEach; left > 0; --left) {
        const std::vector<std::int64_t> bids = rival_bids(level);
        OrderStory& story = market.lease(owner, bids.at(choose(bids)));
        story.rival_bids = std::ssize(bids);
        story.lowest_rival = monthly(std::ranges::min(bids));
        story.lease->ended = kMonthStart + hours(between(1, 2 * kMeanHours - 1));
      }
    }
  }

  // What each price would earn from so many owners, found by bidding it on many new orders.
  std::map<std::int64_t, std::int64_t> incomes(std::int64_t owners, std::int64_t gpus) {
    constexpr std::int64_t kTrials = 20'000;
    std::map<std::int64_t, std::int64_t> wins;
    for (std::int64_t trial = 0; trial < kTrials; ++trial) {
      const std::int64_t level = between(500, 1500);
      const std::int64_t lowest = std::ranges::min(rival_bids(level));
      const bool careless = is_careless();
      const bool picks_us = between(1, 4) == 1;
      for (std::int64_t price = 400; price <= 1800; price += 20) {
        wins[price] += (careless ? picks_us && price <= maximum(level) : price < lowest) ? 1 : 0;
      }
    }
    std::map<std::int64_t, std::int64_t> earned;
    for (const auto& [price, won] : wins) {
      earned[price] =
          price * std::min(won * owners * kOrdersEach * kMeanHours / kTrials, gpus * 720);
    }
    return earned;
  }

 private:
  static std::int64_t maximum(std::int64_t level) { return level + 200; }
  std::vector<std::int64_t> rival_bids(std::int64_t level) {
    return {between(level, maximum(level)), between(level, maximum(level)),
            between(level, maximum(level))};
  }
  bool is_careless() { return between(1, 100) <= careless_percent_; }
  std::size_t choose(const std::vector<std::int64_t>& bids) {
    return is_careless() ? 0
                         : static_cast<std::size_t>(std::ranges::min_element(bids) - bids.begin());
  }

  std::mt19937 random_;
  std::int64_t careless_percent_;
};

TEST_CASE("the advice finds a simulated market's best price, and its range holds it") {
  const auto [owners, gpus, careless] = GENERATE(
      table<int, int, int>({{15, 100, 0}, {60, 100, 0}, {60, 100, 30}, {60, 1, 0}, {100, 2, 30}}));
  const auto incomes = Tenants(0, careless).incomes(owners, gpus);
  const auto [truth, most] =
      *std::ranges::max_element(incomes, {}, [](const auto& entry) { return entry.second; });
  constexpr std::uint32_t kMarkets = 100;
  std::int64_t earned = 0;
  int held = 0;
  for (std::uint32_t seed = 1; seed <= kMarkets; ++seed) {
    Trading market(gpus);
    Tenants(seed, careless).trade(market, owners);
    const api::BestPrice best = market.a100().best.value();
    earned += incomes.lower_bound(dollars(best.price) - 10)->second;
    held += dollars(best.low) <= truth && truth <= dollars(best.high) ? 1 : 0;
  }
  CAPTURE(owners, gpus, careless, truth);
  CHECK(earned * 100 / kMarkets / most >= 90);
  CHECK((held >= 80 && held <= 98));
}

TEST_CASE("no one owner sways a figure") {
  const std::uint32_t seed = GENERATE(range(1U, 61U));
  Tenants tenants(seed, 20);
  const std::int64_t owners = tenants.between(5, 40);
  Trading honest(seed % 2 == 0 ? 8 : 1000);
  tenants.trade(honest, owners);
  std::vector<std::int64_t> paid;
  for (OrderStory& story : honest.stories) {
    paid.push_back(dollars(api::Money{story.lease->price.amount}));
    story.our_bid = monthly(2000);
  }

  const std::int64_t price =
      std::array<std::int64_t, 4>{1, tenants.between(100, 3000), 50'000, 1'000'000'000'000'000}.at(
          seed / 2 % 4);
  const auto with_own_leases = [&](int count) {
    Trading swayed = honest;
    for (; count > 0; --count) {
      if (seed % 3 == 0) {
        swayed.win(-1, price, monthly(price * 2));
      } else {
        swayed.lease(-1, price * 8, gpu_service(8, 32));
      }
    }
    return swayed.a100();
  };
  const api::ProductMarket before = honest.a100();
  const api::ProductMarket after = with_own_leases(300);
  CAPTURE(seed, owners, price, before.advice, after.advice);

  // Three hundred leases count as one.
  CHECK(after.advice == with_own_leases(1).advice);
  for (const auto& figure : {after.lower_quartile,
                             after.median,
                             after.upper_quartile,
                             {after.best->price},
                             {after.best->low},
                             {after.best->high}}) {
    CHECK(dollars(figure) >= std::ranges::min(paid) - 1);
    CHECK(dollars(figure) <= std::ranges::max(paid));
  }
  CHECK(dollars(after.median) >= dollars(before.lower_quartile));
  CHECK(dollars(after.median) <= dollars(before.upper_quartile));
  CHECK(dollars(after.our_price) == dollars(before.our_price));
  const std::int64_t one_vote = 100 / (owners + 1) + 1;
  CHECK(std::abs(*after.win_rate_percent - *before.win_rate_percent) <= one_vote);
  CHECK(std::abs(*after.paid_ours_or_more_percent - *before.paid_ours_or_more_percent) <= one_vote);
  CHECK(dollars(after.best->price) >= dollars(before.best->low));
  CHECK(dollars(after.best->price) <= dollars(before.best->high));
}

}  // namespace
}  // namespace bidgate::reports
