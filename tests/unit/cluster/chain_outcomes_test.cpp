#include "driver.h"
#include "support/catch.h"

namespace bidgate::testing {
namespace {

using namespace cluster;
using namespace std::chrono_literals;
using enum OnChain;

// Every bid is for two CPUs, so all are alike. Deployment N's namespace is named N.
struct LikeBids : Driver {
  explicit LikeBids(int bids, bool at_tip = true) : Driver({cpu_node("c", 20)}), current(at_tip) {
    apply(ChainRead{current});
    while (bids-- > 0) bid(service);
  }

  SavedHold hold(HoldId id) const { return cluster.saved_state().holds.at(id - 1); }
  BidNews news(HoldId id, OnChain state, std::uint64_t dseq = 0) const {
    return {id, hold(id).made, {dseq == 0 ? id : dseq, 1, 1}, state};
  }
  void tell(HoldId id, OnChain state, std::uint64_t dseq = 0) {
    apply(ChainRead{current, {news(id, state, dseq)}});
  }
  void lists_pending(std::size_t entries, std::size_t active = 0) {
    const Resources each = reservation_totals(order_of({service}));
    apply(StatusFetched{{std::vector(entries, each), std::vector(active, each)}, tick()});
  }
  void runs(std::uint64_t dseq) {
    const std::string name = std::to_string(dseq);
    apply(LeaseSeen{{name, "owner", {}, false, {dseq, 1, 1}}});
    apply(PodSeen{pod_of(service, name, "web", "c")});
  }
  void wait(Duration time) {
    now += time;
    apply(Tick{});
  }

  std::vector<HoldId> keeping_room() const {
    std::vector<HoldId> ids;
    for (const SavedHold& each : cluster.saved_state().holds) {
      if (!each.spots.empty()) ids.push_back(each.id);
    }
    return ids;
  }

  Service service = cpu_service(2);
  bool current;
};

using HoldIds = std::vector<HoldId>;
using Outcomes = std::vector<Outcome>;

TEST_CASE("The chain ends a hold at once, and no guess brings it back") {
  LikeBids bids(2);
  bids.tell(2, Ended);
  bids.tell(2, Ended);
  CHECK(bids.keeping_room() == HoldIds{1});
  bids.tell(1, Ended);
  bids.start_lease("unnumbered", "owner", bids.service, "c");
  CHECK(bids.cluster.take_outcomes() == Outcomes{{Outcome::Kind::Lost, 2},
                                                 {Outcome::Kind::Lost, 1},
                                                 {Outcome::Kind::ForeignLease, 0, "unnumbered"}});
}

TEST_CASE("News of a hold from before a crash is ignored") {
  LikeBids bids(1);
  bids.apply(
      ChainRead{true, {{1, bids.now - 1h, {1, 1, 1}, Ended}, {7, bids.now, {2, 1, 1}, Ended}}});
  CHECK(bids.keeping_room() == HoldIds{1});
}

TEST_CASE("Later news revives a hold that the chain had ended, within its time") {
  const OnChain correction = GENERATE(Unknown, Open, Won);
  LikeBids bids(2, GENERATE(true, false));
  bids.tell(1, Ended);
  bids.tell(2, Ended);
  bids.tell(1, correction, 3);
  CHECK(bids.keeping_room() == HoldIds{1});
  CHECK(bids.hold(1).number.known() == (correction != Unknown));
  bids.wait(10min);
  bids.tell(2, Open);
  CHECK(bids.hold(2).spots.empty());
}

TEST_CASE("A lease takes the hold with its number, whenever the news comes") {
  LikeBids bids(2);
  const int news_at = GENERATE(0, 1, 2);
  std::vector<Event> events{LeaseSeen{{"2", "owner", {}, false, {2, 1, 1}}},
                            PodSeen{pod_of(bids.service, "2", "web", "c")}};
  events.insert(events.begin() + news_at, ChainRead{true, {bids.news(2, Won)}});
  for (const Event& event : events) bids.apply(event);
  CHECK(bids.keeping_room() == HoldIds{1});
  CHECK((bids.hold(2).lease == "2" && bids.hold(2).standing == Standing::Settled));
  CHECK(bids.cluster.take_outcomes().back() == Outcome{Outcome::Kind::Won, 2, "2"});
}

TEST_CASE("Late news gives two leases each other's holds") {
  LikeBids bids(2);
  bids.runs(2);
  bids.runs(1);
  bids.apply(ChainRead{true, {bids.news(1, Won), bids.news(2, Won)}});
  CHECK((bids.hold(1).lease == "1" && bids.hold(2).lease == "2"));
  CHECK(bids.keeping_room().empty());
}

TEST_CASE("A lease that took another order's hold gives it back, and is foreign") {
  LikeBids bids(1);
  bids.runs(9);
  bids.cluster.take_outcomes();
  bids.tell(1, Open);
  CHECK(bids.keeping_room() == HoldIds{1});
  CHECK(bids.cluster.take_outcomes() == Outcomes{{Outcome::Kind::ForeignLease, 0, "9"}});
}

TEST_CASE("A lease with no number takes a won bid before an open one") {
  LikeBids bids(2);
  bids.tell(1, Open);
  bids.tell(2, Won);
  bids.start_lease("unnumbered", "owner", bids.service, "c");
  CHECK(bids.keeping_room() == HoldIds{1});
}

TEST_CASE("A lease that the chain has closed takes no other bid's hold, and its pods count") {
  LikeBids bids(2);
  bids.tell(2, Ended);
  bids.runs(2);
  CHECK(bids.keeping_room() == HoldIds{1});
  CHECK(bids.node("c").used.cpu_millis == 2000);
}

TEST_CASE("A won bid's hold ends with its namespace, and catching up does not revive it") {
  LikeBids bids(2, false);
  bids.apply(SourcesChanged{{.storage_bytes = {.configured = true}}});
  bids.tell(1, GENERATE(Open, Won));
  bids.apply(LeaseSeen{{"1", "owner", {}, true, {1, 1, 1}}});
  bids.apply(LeaseGone{"1"});
  bids.apply(ChainRead{true});
  CHECK(bids.keeping_room() == HoldIds{2});
}

TEST_CASE("A status ends no bid that stands, unless the chain is behind") {
  LikeBids bids(2);
  bids.tell(1, Won);
  bids.tell(2, Open);
  bids.lists_pending(0);
  CHECK(bids.keeping_room() == HoldIds{1, 2});
  bids.apply(ChainRead{false});
  bids.lists_pending(1);
  CHECK(bids.keeping_room() == HoldIds{1});
  bids.apply(ChainRead{true});
  CHECK(bids.keeping_room() == HoldIds{1, 2});
}

TEST_CASE("A status ends a bid that never reached the chain") {
  LikeBids bids(2);
  bids.tell(1, Open);
  SECTION("at once, if no open bid could be the one that is missing") {
    bids.lists_pending(0);
    CHECK(bids.keeping_room() == HoldIds{1});
  }
  SECTION("and else once it is overdue, until the chain shows that the other was lost") {
    bids.lists_pending(1);
    CHECK(bids.keeping_room() == HoldIds{1, 2});
    bids.wait(18s);
    bids.lists_pending(1);
    CHECK(bids.keeping_room() == HoldIds{1});
    bids.tell(1, Ended);
    CHECK(bids.keeping_room() == HoldIds{2});
  }
}

TEST_CASE("A loss that both a status and late news show ends one hold") {
  LikeBids bids(2, false);
  bids.lists_pending(1);
  bids.tell(1, Open);
  CHECK(bids.keeping_room() == HoldIds{2});
  bids.tell(2, Ended);
  CHECK(bids.keeping_room() == HoldIds{1});
}

TEST_CASE("A lost bid that the provider still lists is not taken for a lease that is stuck") {
  LikeBids bids(0, false);
  bids.start_lease("active", "other", bids.service, "c");
  bids.start_lease("forgotten", "other", bids.service, "c");
  bids.bid(bids.service);
  bids.bid(bids.service);
  bids.tell(1, Ended);
  for (const std::size_t entries : {2, 2, 1}) {
    bids.wait(1s);
    bids.lists_pending(entries, 1);
  }
  CHECK(bids.keeping_room() == HoldIds{2});
}

TEST_CASE("A won bid has time for its manifest, and then expires too") {
  LikeBids bids(2);
  bids.tell(1, Won);
  bids.tell(2, Open);
  bids.wait(10min);
  CHECK(bids.keeping_room() == HoldIds{1});
  bids.wait(10min);
  CHECK(bids.keeping_room().empty());
  CHECK(bids.cluster.take_outcomes() ==
        Outcomes{{Outcome::Kind::Expired, 2}, {Outcome::Kind::Expired, 1}});
}

TEST_CASE("What the chain has shown is saved with the holds") {
  LikeBids before(2);
  before.tell(2, Open);
  LikeBids after(0, false);
  after.now = before.now;
  after.cluster.restore(before.cluster.saved_state());
  CHECK(after.cluster.saved_state() == before.cluster.saved_state());
  after.runs(2);
  CHECK(after.keeping_room() == HoldIds{1});
}

}  // namespace
}  // namespace bidgate::testing
