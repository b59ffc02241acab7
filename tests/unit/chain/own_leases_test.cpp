#include <random>

#include "bidgate/chain/follower.h"
#include "bidgate/model/input_error.h"
#include "lease_node.h"
#include "support/catch.h"

namespace bidgate::chain {
namespace {

using testing::LeaseNode;

// The production follower, and a ledger in which the later news of a lease replaces the earlier.
struct LeaseWatch {
  void start() {
    const ChainPosition position = tracker ? tracker->position() : ChainPosition{};
    tracker = std::make_unique<Tracker>(
        LeaseNode::kUs, position, [](const OrderId&) { return std::nullopt; }, now());
    follower = std::make_unique<Follower>(
        *tracker, LeaseNode::kUs, "", [this] { return unsettled(); }, now());
  }

  void run(int blocks) {
    if (!follower) start();
    for (int block = 0; block < blocks; ++block) {
      ++node.height;
      for (int step = 0; step < steps_a_block; ++step)
        take_step(now() + LeaseNode::kPeriod * step / steps_a_block);
    }
  }

  void take_step(Time time) {
    for (auto requests = follower->requests(time); !requests.empty();
         requests = follower->requests(time)) {
      for (const Request& request : requests) {
        Reply reply(request);
        reply.read(node.answer(request));
        follower->take(reply, {}, time);
      }
    }
    const std::optional<OwnLeaseNews> news = follower->take_lease_news();
    if (!news) return;
    if (!news->network.starts_with("model/")) FAIL("the news is of " << news->network);
    for (const OwnLease& lease : news->leases) {
      OwnLease& stored = ledger[lease.id.number.dseq];
      if (stored.closed_height != 0 && lease.closed_height == 0) FAIL("a closed lease runs again");
      stored = lease;
    }
    for (const BlockTime& block : news->blocks) {
      if (block.time != LeaseNode::time_of(block.height)) FAIL("an estimate is given as a time");
      timed.insert(block.height);
    }
  }

  std::vector<OrderId> unsettled() const {
    if (ledger_is_locked) throw InputError("the ledger is locked");
    std::vector<OrderId> ids;
    for (const auto& [dseq, lease] : ledger) {
      if (lease.closed_height == 0 || !lease.paid) ids.push_back(lease.id);
    }
    return ids;
  }

  void check_against_the_chain() const {
    std::int64_t running = 0;
    for (const auto& [dseq, truth] : node.leases) {
      INFO("dseq " << dseq);
      REQUIRE(ledger.contains(dseq) == (truth.provider == LeaseNode::kUs));
      if (!ledger.contains(dseq)) continue;
      const OwnLease& lease = ledger.at(dseq);
      CHECK(lease.id.owner == text::lower(truth.owner));
      CHECK(lease.price == Coins{"uact", Decimal(truth.price)});
      CHECK(std::pair(lease.created_height, lease.closed_height) ==
            std::pair(truth.created, truth.closed));
      if (truth.closed != 0) CHECK(lease.paid == Decimal(truth.paid));
      for (const std::int64_t height : {truth.created, truth.closed}) {
        CHECK((height < node.earliest || timed.contains(height)));
      }
      running += truth.closed == 0 ? 1 : 0;
    }
    CHECK(timed.contains(node.height));
    CHECK(progress().leases.running == running);
    CHECK(progress().leases.problem.empty());
  }

  Time now() const { return LeaseNode::time_of(node.height); }
  Progress progress() const { return follower->progress(now()); }

  LeaseNode node;
  int steps_a_block = 6;
  bool ledger_is_locked = false;
  std::map<std::uint64_t, OwnLease> ledger;
  std::set<std::int64_t> timed;
  std::unique_ptr<Tracker> tracker;
  std::unique_ptr<Follower> follower;
};

// Longer than the longest pause after a failure.
constexpr int kBlocksToRecover = 15;

TEST_CASE_METHOD(LeaseWatch, "leases from before the start are found, in either running state") {
  for (int each = 0; each < 250; ++each)
    node.open(5, 10, each % 100 == 7 ? LeaseNode::kUs : "akash1rival");
  node.leases.at(node.open(7, 600)).reclaiming = true;
  node.earliest = 500;
  run(2);
  check_against_the_chain();
  CHECK(timed.contains(500));
  CHECK(node.asked[Request::Kind::Leases] == 4);
  CHECK(node.asked[Request::Kind::LeaseHeader] == 1);
  CHECK(node.asked[Request::Kind::Lease] == 0);
}

TEST_CASE_METHOD(LeaseWatch, "a lease costs one query, and all are listed once an hour") {
  steps_a_block = 1;
  run(5);
  const std::uint64_t dseq = node.open(7);
  run(1);
  check_against_the_chain();
  node.close(dseq, 3);
  run(1);
  check_against_the_chain();
  run(580);
  CHECK(node.asked[Request::Kind::Leases] == 2);
  run(30);
  CHECK(node.asked[Request::Kind::Leases] == 4);
  CHECK(node.asked[Request::Kind::Lease] == 1);
  CHECK(node.asked[Request::Kind::LeaseHeader] == 0);
}

TEST_CASE_METHOD(LeaseWatch, "while queries fail, events open and close leases") {
  const std::uint64_t old = node.open(5, 10);
  run(1);
  node.refused = {Request::Kind::Lease};
  const std::uint64_t recent = node.open(7);
  node.close(old);
  run(50);
  CHECK(ledger.at(recent).created_height == 1002);
  CHECK(ledger.at(old).closed_height == 1002);
  CHECK(!ledger.at(old).paid);
  CHECK_THAT(progress().leases.problem, ContainsSubstring("does not serve"));
  CHECK(progress().current);
  CHECK(node.asked[Request::Kind::Lease] < 15);
  node.refused.clear();
  run(kBlocksToRecover);
  check_against_the_chain();
}

TEST_CASE_METHOD(LeaseWatch, "a list that cannot be had holds up no look-up") {
  for (int each = 0; each < 150; ++each) node.open(5, 10);
  std::string words;
  SECTION("it is refused") {
    node.refused = {Request::Kind::Leases};
    words = "does not serve";
  }
  SECTION("it never ends") {
    node.repeats_pages = true;
    words = "never end";
  }
  SECTION("the ledger cannot be read") {
    ledger_is_locked = true;
    words = "locked";
  }
  run(2);
  node.close(150);
  run(1);
  CHECK(ledger.at(150).paid == Decimal(node.leases.at(150).paid));
  CHECK_THAT(progress().leases.problem, ContainsSubstring(words));
  CHECK(!progress().leases.running);
  CHECK(progress().current);
}

TEST_CASE_METHOD(LeaseWatch, "a lease that cannot be read holds up no other") {
  for (int each = 0; each < 3; ++each) node.open(5, 10);
  run(2);
  node.unreadable_dseq = 1;
  for (const std::uint64_t dseq : {1U, 2U, 3U}) node.close(dseq);
  run(3);
  CHECK((!ledger.at(1).paid && ledger.at(2).paid && ledger.at(3).paid));
  CHECK_THAT(progress().leases.problem, ContainsSubstring("cannot be read"));
}

TEST_CASE_METHOD(LeaseWatch, "a close that no event showed is found") {
  const std::uint64_t dseq = node.open(5, 10);
  run(2);
  node.close(dseq, 1);
  node.open(9);
  SECTION("in pruned blocks") {
    node.earliest = node.height += 20;
    SECTION("while it ran") {}
    SECTION("while it was stopped") {
      start();
    }
    run(3);
  }
  SECTION("in events of an unknown version") {
    node.event_version = "v9";
    run(55);
  }
  check_against_the_chain();
}

TEST_CASE_METHOD(LeaseWatch, "an answer from before a close does not undo it") {
  const std::uint64_t dseq = node.open(5, 10);
  run(2);
  node.close(dseq);
  run(1);
  start();
  node.state_lag = 5;
  run(3);
  CHECK_THAT(progress().leases.problem, ContainsSubstring("older than its blocks"));
  run(kBlocksToRecover);
  check_against_the_chain();
}

TEST_CASE_METHOD(LeaseWatch, "an answer from another network's height is not believed") {
  node.open(5, 10);
  node.state_lag = -5000;
  run(2);
  CHECK(ledger.empty());
  CHECK_THAT(progress().leases.problem, ContainsSubstring("far ahead"));
}

TEST_CASE_METHOD(LeaseWatch, "an owner may be spelled in capitals on the chain") {
  const std::uint64_t dseq = node.open(5, 10, LeaseNode::kUs, "AKASH1TENANT");
  run(1);
  node.close(dseq);
  run(2);
  check_against_the_chain();
}

TEST_CASE_METHOD(LeaseWatch, "a stored lease that the chain lacks is given up on") {
  ledger[99] = {{"akash1tenant", {99, 1, 1}}};
  steps_a_block = 1;
  run(620);
  CHECK(node.asked[Request::Kind::Leases] == 4);
  CHECK(node.asked[Request::Kind::Lease] == 4);
  check_against_the_chain();
}

TEST_CASE_METHOD(LeaseWatch,
                 "leases past the number that is kept are still told, counted and closed") {
  constexpr std::int64_t kLeases = 5050;
  for (int each = 0; each < kLeases; ++each) node.open(5, 10);
  node.earliest = node.height;
  steps_a_block = 60;
  run(1);
  CHECK(std::ssize(ledger) == kLeases);
  CHECK(progress().leases.running == kLeases);

  node.close(kLeases);
  run(1);
  node.close(kLeases - 1);
  node.earliest = node.height += 5;
  run(2);
  CHECK(progress().leases.running == kLeases - 2);
  CHECK((ledger.at(kLeases).paid > Decimal() && ledger.at(kLeases - 1).paid > Decimal()));
  CHECK(node.asked[Request::Kind::Lease] == 2);
}

TEST_CASE_METHOD(LeaseWatch, "a node that gives no headers is not asked for ever") {
  node.open(5, 10);
  node.refused = {Request::Kind::LeaseHeader};
  run(20);
  CHECK(node.asked[Request::Kind::LeaseHeader] == 3);
  CHECK(progress().leases.problem.empty());
}

TEST_CASE("after any run of faults, the ledger has the chain's leases") {
  const unsigned seed = GENERATE(range(0U, 10U));
  INFO("seed " << seed);
  std::mt19937 random(seed);
  const auto one_in = [&](unsigned times) { return random() % times == 0; };
  LeaseWatch watch;
  LeaseNode& node = watch.node;
  for (int each = 0; each < 5; ++each) node.open(3, 100 + each);
  watch.run(2);
  for (int turn = 0; turn < 30; ++turn) {
    // A lease that is never seen to run cannot be found, so only those in the ledger close.
    for (const auto& [dseq, lease] : watch.ledger) {
      if (node.leases.at(dseq).closed == 0 && one_in(8)) node.close(dseq, turn % 2);
      if (one_in(20)) node.leases.at(dseq).reclaiming = true;
    }
    node.open(turn + 1, 0, one_in(3) ? "akash1rival" : LeaseNode::kUs);
    node.refused.clear();
    for (const auto kind : {Request::Kind::Leases, Request::Kind::Lease, Request::Kind::Header}) {
      if (one_in(4)) node.refused.insert(kind);
    }
    node.state_lag = one_in(4) ? 2 : 0;
    if (one_in(4)) node.height += 5;
    if (one_in(8)) node.earliest = node.height + 1;
    if (one_in(6)) watch.start();
    watch.run(1);
  }
  node.refused.clear();
  node.state_lag = 0;
  watch.run(kBlocksToRecover);
  watch.check_against_the_chain();
}

}  // namespace
}  // namespace bidgate::chain
