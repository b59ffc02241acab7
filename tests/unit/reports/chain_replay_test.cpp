#include "recording.h"

namespace bidgate::testing {
namespace {

using cluster::OnChain;

cluster::BidNews bid_on(Recording& daemon, const Order& order, std::uint64_t dseq) {
  const cluster::HoldId hold = daemon.bid(order).hold;
  REQUIRE(hold != 0);
  return {hold, daemon.now, {dseq, 1, 1}};
}

void tell(Recording& daemon, cluster::BidNews news, OnChain state) {
  news.state = state;
  daemon.apply(cluster::ChainRead{true, {news}});
}

std::vector<std::string> leases_by_order(const journal::Journal& journal) {
  std::vector<std::string> names;
  journal.records(Time::min(),
                  [&](Time, journal::Record& record) {
                    if (const auto* answer = std::get_if<journal::Answered>(&record)) {
                      names.push_back(answer->lease ? answer->lease->namespace_name : "");
                    }
                  },
                  {});
  return names;
}

TEST_CASE("the chain's news is replayed, from any checkpoint and with other rules") {
  const Folder folder;
  const Order most = order_of({cpu_service(6)}, "akash1a");
  {
    Recording daemon(folder.journal(), "mode: enforce", {1h, kGibibyte});
    daemon.sync({cpu_node("c", 10)});
    for (std::uint64_t dseq = 1; dseq <= 5; ++dseq) {
      tell(daemon, bid_on(daemon, order_of({cpu_service(1)}, "akash1b"), dseq), OnChain::Ended);
      const cluster::BidNews news = bid_on(daemon, most, dseq);
      tell(daemon, news, OnChain::Open);
      daemon.pass(6min);
      daemon.apply(cluster::StatusFetched{{}, daemon.now});
      REQUIRE(daemon.bid(most).hold == 0);
      tell(daemon, news, OnChain::Ended);
    }
  }
  const journal::Journal journal(folder.journal());
  for (Time since = journal.start(); since < journal.end(); since += 4min) {
    CHECK(replay(journal, since).differences() == 0);
  }
  // Without the small bids, every other hold has another id.
  const reports::Results other = what_if(journal, reports::assume(journal, Time::min(), {}),
                                         config_of("owners: {deny: [akash1b]}"));
  CHECK(other.newly_declined == 5);
  CHECK(other.newly_bid == 0);
}

TEST_CASE("the chain corrects which bids the journal has as won") {
  const Folder folder;
  const Order order = order_of({cpu_service(1)}, "akash1a");
  {
    Recording daemon(folder.journal(), "mode: enforce");
    daemon.sync({cpu_node("c", 10)});
    const std::array bids{bid_on(daemon, order, 1), bid_on(daemon, order, 2),
                          bid_on(daemon, order, 3)};
    daemon.lease("second", order, {2, 1, 1});
    daemon.lease("first", order, {1, 1, 1});
    daemon.lease("foreign", order, {9, 1, 1});
    tell(daemon, bids[2], OnChain::Ended);
    tell(daemon, bids[0], OnChain::Won);
    tell(daemon, bids[1], OnChain::Won);
  }
  CHECK(leases_by_order(journal::Journal(folder.journal())) ==
        std::vector<std::string>{"first", "second", ""});
}

}  // namespace
}  // namespace bidgate::testing
