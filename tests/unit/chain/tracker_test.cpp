#include "bidgate/chain/tracker.h"

#include <map>

#include "support/builders.h"
#include "support/catch.h"

namespace bidgate::chain {
namespace {

using namespace std::chrono_literals;
using cluster::OnChain;
using Happened = akash::MarketEvent::Kind;

const std::string kUs = "akash1us";
const std::string kRival = "akash1rival";

OrderId numbered(std::uint64_t dseq) {
  return {"akash1tenant", {dseq, 1, 1}};
}

akash::MarketEvent happened(Happened kind, std::uint64_t dseq, std::string provider = "",
                            std::int64_t price = 0) {
  return {kind, numbered(dseq), std::move(provider), {"uact", Decimal{price}}};
}

// One tenant's orders, on a chain with a block each 6 s, and a store that a restart keeps.
class Market {
 public:
  Market() { restart(); }

  static Order shape(std::int64_t cpus, std::string owner = "") {
    return testing::order_of({testing::cpu_service(cpus)}, std::move(owner));
  }

  void restart(Duration down = {}) {
    if (tracker_) settle();
    now += down;
    tracker_ = std::make_unique<Tracker>(
        kUs, position_,
        [this](const OrderId& which) {
          return stored_.contains(which) ? std::optional(stored_.at(which)) : std::nullopt;
        },
        now);
    for (const auto& [which, story] : stored_) tracker_->resume(story);
    if (position_.network.empty()) tracker_->start_at("akashnet-2", 1);
  }

  void block(std::vector<akash::MarketEvent> events = {}, Duration age = {}) {
    now += 6s;
    tracker_->read_block({tracker_->position().height + 1, std::move(events)}, now - age, now);
    settle();
  }
  void blocks(int count) {
    for (int i = 0; i < count; ++i) block();
  }
  void read(std::uint64_t dseq, std::int64_t cpus, std::vector<Cause> refusals = {}) {
    tracker_->read_order(numbered(dseq), shape(cpus), !refusals.empty());
    tracker_->explain(numbered(dseq), std::move(refusals));
    settle();
  }
  void post(std::uint64_t dseq, std::int64_t cpus, std::vector<Cause> refusals = {}) {
    block({happened(Happened::OrderCreated, dseq)});
    read(dseq, cpus, std::move(refusals));
  }
  // A price of 0 declines. Returns the hold.
  cluster::HoldId call(std::int64_t cpus, std::int64_t price) {
    now += 1ms;
    HookCall made{now, shape(cpus, numbered(0).owner)};
    if (price > 0) made.price = Decimal{price};
    if (price > 0) made.hold = ++last_hold_;
    tracker_->called(made);
    settle();
    return made.hold;
  }

  const OrderStory& story(std::uint64_t dseq) const { return stored_.at(numbered(dseq)); }
  std::string_view outcome(std::uint64_t dseq) const { return name_of(outcome_of(story(dseq))); }
  Tracker& tracker() { return *tracker_; }
  const Symptoms& symptoms() const { return tracker_->symptoms(); }

  Time now{std::chrono::days(20'000)};
  bool at_tip = true;
  std::map<cluster::HoldId, OnChain> holds;

 private:
  void settle() {
    tracker_->settle(now, at_tip);
    for (const cluster::BidNews& news : tracker_->take_news()) holds[news.hold] = news.state;
    tracker_->save([](const std::string&) { return Decimal{1}; },
                   [this](const ChainPosition& position, const std::vector<OrderStory>& stories) {
                     position_ = position;
                     for (const OrderStory& story : stories) stored_[story.id] = story;
                   });
  }

  std::unique_ptr<Tracker> tracker_;
  ChainPosition position_;
  std::map<OrderId, OrderStory> stored_;
  cluster::HoldId last_hold_ = 0;
};

const std::vector<Cause> kUnaudited{{std::string(causes::kAuditor), "akash1auditor", "unsigned"}};

TEST_CASE("a call is tied to its order, whichever comes first") {
  Market market;
  const bool call_first = GENERATE(true, false);
  if (call_first) market.call(2, 0);
  market.post(1, 2);
  if (!call_first) {
    CHECK(market.outcome(1) == "not_asked");
    market.call(2, 0);
  }
  CHECK(market.outcome(1) == "declined");
  CHECK(market.story(1).causes.empty());
}

TEST_CASE("outcomes need events alone") {
  Market market;
  const auto lost = market.call(2, 5);
  const auto won = market.call(4, 9);
  const auto closed = market.call(8, 17);
  market.block({happened(Happened::OrderCreated, 1), happened(Happened::OrderCreated, 2),
                happened(Happened::OrderCreated, 3)});
  market.block(
      {happened(Happened::BidCreated, 3, kUs, 17), happened(Happened::BidCreated, 1, kUs, 5),
       happened(Happened::BidCreated, 2, kUs, 9), happened(Happened::BidCreated, 1, kRival, 4)});
  CHECK(market.holds[lost] == OnChain::Open);
  market.block({happened(Happened::LeaseCreated, 1, kRival, 4),
                happened(Happened::LeaseCreated, 2, kUs, 9),
                happened(Happened::BidClosed, 3, kUs)});
  CHECK(market.holds == std::map<cluster::HoldId, OnChain>{
                            {lost, OnChain::Ended}, {won, OnChain::Won}, {closed, OnChain::Ended}});
  CHECK(market.outcome(3) == "closed");

  SECTION("and a lease's end, however late, changes none") {
    market.blocks(1000);
    REQUIRE(market.tracker().find(numbered(1)) == nullptr);
    market.block({happened(Happened::BidClosed, 1, kRival), happened(Happened::OrderClosed, 1),
                  happened(Happened::BidClosed, 2, kUs), happened(Happened::LeaseClosed, 2, kUs)});
    CHECK(market.outcome(1) == "lost");
    CHECK(market.outcome(2) == "won");
    CHECK(market.story(1).lease.value_or(ChainLease{}).ended == market.now);
    CHECK(market.story(1).rival_bids == 1);
  }
}

TEST_CASE("two shapes at one price wait for the order to tell them apart") {
  Market market;
  const auto small = market.call(2, 5);
  const auto large = market.call(4, 5);
  market.block({happened(Happened::OrderCreated, 1), happened(Happened::BidCreated, 1, kUs, 5),
                happened(Happened::OrderClosed, 1)});
  CHECK(market.holds.empty());
  market.read(1, 4);
  CHECK(market.holds[large] == OnChain::Ended);
  CHECK(market.holds[small] == OnChain::Unknown);
  CHECK(market.symptoms().unasked_bids.total == 0);
}

TEST_CASE("an order posted again without its auditor gets the call") {
  Market market;
  market.post(1, 2, kUnaudited);
  market.call(2, 0);
  market.post(2, 2);
  CHECK(market.outcome(1) == "not_asked");
  CHECK(market.outcome(2) == "declined");
}

TEST_CASE("an order that was passed over does not take a later twin's call") {
  Market market;
  market.post(1, 2);
  market.blocks(GENERATE(10, 30));
  market.call(2, 0);
  market.post(2, 2);
  CHECK(market.outcome(1) == "not_asked");
  CHECK(market.outcome(2) == "declined");
}

TEST_CASE("a bid moves a call from the twin that it was taken for") {
  Market market;
  market.post(1, 2);
  market.post(2, 2);
  const auto hold = market.call(2, 5);
  market.block({happened(Happened::OrderClosed, 1)});
  CHECK(market.holds[hold] == OnChain::Unknown);
  market.block({happened(Happened::BidCreated, 2, kUs, 5)});
  CHECK(market.holds[hold] == OnChain::Open);
  CHECK(market.outcome(1) == "not_asked");
  CHECK(market.outcome(2) == "open");
}

TEST_CASE("a bid takes the call of its own time, though an older and a later one have its price") {
  Market market;
  const auto failed = market.call(2, 5);
  market.blocks(2);
  market.block({happened(Happened::OrderCreated, 1)});
  const auto own = market.call(2, 5);
  market.now += 14s;
  const auto later = market.call(2, 5);
  market.block({happened(Happened::BidCreated, 1, kUs, 5)}, 14s);
  CHECK(market.holds[failed] == OnChain::Unknown);
  CHECK(market.holds[own] == OnChain::Open);
  CHECK(market.holds[later] == OnChain::Unknown);
}

TEST_CASE("a hold ends if its order does before our bid comes") {
  Market market;
  market.post(1, 2);
  const auto hold = market.call(2, 5);
  market.block({happened(Happened::LeaseCreated, 1, kRival, 4)});
  CHECK(market.holds[hold] == OnChain::Ended);
  market.blocks(20);
  CHECK(market.symptoms().missing_bids.total == 0);
}

TEST_CASE("a provider that restarts prices an old order again") {
  Market market;
  market.post(1, 2);
  market.call(2, 0);
  market.blocks(50);
  const auto hold = market.call(2, 5);
  SECTION("with a bid") {
    market.block({happened(Happened::BidCreated, 1, kUs, 5)});
  }
  SECTION("with none") {
    market.blocks(10);
  }
  CHECK(market.outcome(1) == "open");
  market.block({happened(Happened::OrderClosed, 1)});
  CHECK(market.holds[hold] == OnChain::Ended);
}

TEST_CASE("a call finds its order though the provider's overcommit is not the config's") {
  Market market;
  market.post(1, 8, kUnaudited);
  market.post(2, 8);
  market.call(4, 0);
  CHECK(market.outcome(2) == "not_asked");
  market.blocks(10);
  CHECK(market.outcome(1) == "not_asked");
  CHECK(market.outcome(2) == "declined");
}

TEST_CASE("an order from the backlog takes no new call") {
  Market market;
  market.block();
  market.restart(1h);
  const auto hold = market.call(2, 5);
  market.block({happened(Happened::OrderCreated, 1)}, 30min);
  market.read(1, 2);
  CHECK(market.story(1).causes.at(0).code == causes::kNotRunning);
  market.block({happened(Happened::BidCreated, 1, kUs, 5), happened(Happened::OrderClosed, 1)},
               30min);
  CHECK(market.holds[hold] == OnChain::Unknown);
  CHECK(market.symptoms().unasked_bids.total == 0);
}

TEST_CASE("a restart keeps the calls that have no order yet, and the orders not yet read") {
  Market market;
  market.block({happened(Happened::OrderCreated, 1)});
  market.call(2, 0);
  const auto hold = market.call(4, 9);
  market.restart(10s);
  CHECK(market.tracker().take_lacks().size() == 1);
  market.read(1, 2);
  market.block({happened(Happened::OrderCreated, 2), happened(Happened::BidCreated, 2, kUs, 9)});
  CHECK(market.outcome(1) == "declined");
  CHECK(market.holds[hold] == OnChain::Open);
}

TEST_CASE("a gap leaves open bids to inference") {
  Market market;
  const auto hold = market.call(2, 5);
  market.block({happened(Happened::OrderCreated, 1), happened(Happened::BidCreated, 1, kUs, 5)});
  market.tracker().skip_to(12);
  market.block();
  CHECK(market.holds.at(hold) == OnChain::Unknown);
  CHECK(market.tracker().position().blocks_missed == 10);
}

TEST_CASE("stories that cannot be saved stay until they are") {
  Market market;
  Tracker& tracker = market.tracker();
  tracker.read_block({1, {happened(Happened::OrderCreated, 1)}}, market.now, market.now);
  CHECK_THROWS(tracker.save([](const auto&) { return std::nullopt; },
                            [](const auto&, const auto&) { throw std::runtime_error("full"); }));
  market.now += 2h;
  market.block();
  CHECK(market.outcome(1) == "not_asked");
}

TEST_CASE("a price with no bid is a symptom, until a later one has its bid") {
  Market market;
  market.post(1, 2);
  market.call(2, 5);
  market.blocks(9);
  CHECK_FALSE(market.symptoms().missing_bids.lasts(1, market.now));
  market.block();
  CHECK(market.symptoms().missing_bids.lasts(1, market.now));
  market.post(2, 4);
  market.call(4, 9);
  market.block({happened(Happened::BidCreated, 2, kUs, 9)});
  CHECK_FALSE(market.symptoms().missing_bids.lasts(1, market.now));
}

TEST_CASE("a bid that bidgate did not price is a symptom, and counts once") {
  Market market;
  // A call with another answer is no excuse.
  if (GENERATE(false, true)) market.call(2, 0);
  market.post(1, 2);
  market.block({happened(Happened::BidCreated, 1, kUs, 5)});
  market.read(1, 2);
  CHECK(market.symptoms().unasked_bids.total == 1);
}

TEST_CASE("a price from an outage of the node is given its full time to become a bid") {
  Market market;
  market.at_tip = false;
  market.block();
  market.now += 2min;
  market.call(2, 5);
  for (int age = 120; age > 0; age -= 6) {
    market.now -= 6s;
    market.block({}, std::chrono::seconds(age));
  }
  market.at_tip = true;
  market.block();
  CHECK(market.symptoms().missing_bids.total == 0);
  market.blocks(10);
  CHECK(market.symptoms().missing_bids.total == 1);
}

TEST_CASE("what the provider does while bidgate cannot answer is no symptom") {
  Market market;
  market.blocks(5);
  Duration age = 1min;
  SECTION("it has lost its turn") {
    for (int i = 0; i < 20; ++i) {
      market.tracker().note_silence(market.now);
      market.block();
    }
  }
  SECTION("it was frozen") {
    market.now += 2min;
  }
  SECTION("it has just started, and the node is behind") {
    market.restart(10min);
    market.tracker().note_tip(market.tracker().position().height, market.now);
    age = 5min;
  }
  market.block({happened(Happened::OrderCreated, 1), happened(Happened::OrderCreated, 2),
                happened(Happened::BidCreated, 2, kUs, 5)},
               age);
  market.read(1, 2);
  CHECK(market.story(1).causes.at(0).code == causes::kNotRunning);
  CHECK(market.symptoms().unasked_bids.total == 0);

  market.post(3, 2);
  CHECK(market.story(3).causes.at(0).code == causes::kUnexplained);
}

TEST_CASE("orders that miss the hook are counted by cause, until one reaches it") {
  Market market;
  for (std::uint64_t dseq = 1; dseq <= 3; ++dseq) market.post(dseq, 2);
  market.post(4, 2, kUnaudited);
  market.post(5, 2, {{std::string(causes::kAttribute), "region=eu", ""}, kUnaudited[0]});
  market.blocks(5);
  CHECK(market.symptoms().unexplained.length == 3);
  CHECK(market.symptoms().unaudited.length == 1);
  market.call(8, 0);
  CHECK(market.symptoms().unexplained.length == 0);
}

}  // namespace
}  // namespace bidgate::chain
