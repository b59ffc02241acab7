// A journal under another config.

#include "recording.h"

namespace bidgate::testing {
namespace {

using namespace journal;
using namespace reports;

Results try_rules(const Journal& journal, std::string_view rules,
                  std::optional<double> win_rate = {}) {
  return what_if(journal, assume(journal, Time::min(), win_rate), config_of(rules));
}

TEST_CASE("another config") {
  const Folder folder;
  const std::string prices = "pricing: {usd_per_month: {cpu: 1, memory: 0, gpu: {a100: 730}}}\n";
  {
    // With no reserve, a miner takes the GPU node's CPU for 100 hours. Its GPUs go unleased.
    Recording daemon(folder.journal(), prices);
    daemon.sync({gpu_node("g1", 73, 4)});
    const Order miner = order_of({cpu_service(73)}, "akash1miner");
    REQUIRE(daemon.bid(miner).decision.bid);
    daemon.lease("miner", miner);
    for (int order = 0; order < 6; ++order) {
      REQUIRE_FALSE(daemon.bid(order_of({gpu_service(1, 8)}, "akash1ai")).decision.bid);
    }
    daemon.pass(100h);
  }
  const Journal journal(folder.journal());
  const Results happened = replay(journal);
  CHECK(happened.revenue_usd.fixed(2) == "10.00");
  CHECK(happened.gpus_leased.at_end == 0);
  CHECK(happened.gpus_stranded.at_end == 4);

  SECTION("that is the same changes nothing") {
    const Results same = try_rules(journal, prices);
    CHECK(same.differences() == 0);
    CHECK(same.revenue_usd == happened.revenue_usd);
    CHECK(same.gpus_stranded.mean == happened.gpus_stranded.mean);
  }
  SECTION("with a lower price keeps the lease, at that price") {
    const Results cheaper = try_rules(journal, "pricing: {usd_per_month: {cpu: 0.5, memory: 0}}");
    CHECK(cheaper.repriced == 1);
    CHECK(cheaper.revenue_usd.fixed(2) == "5.00");
    CHECK(cheaper.cpus_leased.at_end == 73);
  }
  SECTION("with a reserve drops the miner, and leases the GPUs at the journal's win rate") {
    const Results reserved = try_rules(journal, prices + std::string(kReserve));
    CHECK(reserved.newly_declined == 1);
    CHECK(reserved.newly_bid == 4);
    CHECK(reserved.assumed_leases == 4);
    CHECK(reserved.gpus_leased.at_end == 4);
    CHECK(reserved.gpus_stranded.at_end == 0);
    CHECK(reserved.usd_per_month.str() == "2952");
    CHECK(reserved.revenue_usd.fixed(2) == "404.38");
  }
  SECTION("whose new bids all lose earns nothing") {
    const Results lost = try_rules(journal, prices + std::string(kReserve), 0.0);
    CHECK(lost.newly_bid == 4);  // With no status from the provider, they hold their room.
    CHECK(lost.revenue_usd.is_zero());
  }
  SECTION("is recommended by a sweep") {
    const std::string mode = GENERATE("mode: enforce", "mode: observe");
    const Sweep sweep =
        sweep_reserve(journal, assume(journal, Time::min(), {}), config_of(prices + mode));
    CHECK(sweep.current == 0);
    REQUIRE(sweep.recommended());
    CHECK(sweep.steps[*sweep.recommended()].reserve().each == amounts(2, 8));
  }
}

TEST_CASE("new bids that lose hold no room where the provider's status ends holds") {
  const Folder folder;
  {
    Recording daemon(folder.journal(), "mode: enforce");
    daemon.sync({cpu_node("c1", 4)});
    daemon.bid(order_of({cpu_service(4)}, "akash1a"));
    daemon.pass(1s);
    daemon.apply(cluster::StatusFetched{{}, daemon.now});
    daemon.configure("mode: paused");
    for (int order = 0; order < 3; ++order) daemon.bid(order_of({cpu_service(4)}, "akash1b"));
  }
  const Journal journal(folder.journal());
  CHECK(try_rules(journal, "mode: enforce", 0.0).newly_bid == 3);
}

TEST_CASE("observe mode leases no more than there is") {
  const Folder folder;
  {
    Recording daemon(folder.journal(), "limits: {per_replica: {max: {gpu: 1}}}");
    daemon.sync({gpu_node("g1", 64, 2)});
    REQUIRE_FALSE(daemon.bid(order_of({gpu_service(2, 8)}, "akash1large")).decision.bid);
    const Order small = order_of({gpu_service(1, 8)}, "akash1small");
    REQUIRE(daemon.bid(small).decision.bid);
    daemon.lease("small", small);
    daemon.pass(1h);
  }
  CHECK(try_rules(Journal(folder.journal()), "mode: observe").gpus_leased.at_end == 2);
}

TEST_CASE("in a journal with no lease, its own bids win at the rate given") {
  const Folder folder;
  {
    Recording daemon(folder.journal(), "mode: enforce");
    daemon.sync({cpu_node("c1", 32)});
    for (const char* owner : {"akash1a", "akash1b"}) daemon.bid(order_of({cpu_service(4)}, owner));
    daemon.pass(1h);
  }
  const Journal journal(folder.journal());
  CHECK(try_rules(journal, "mode: enforce").leases == 0);
  const Results won = try_rules(journal, "mode: enforce", 1.0);
  CHECK(won.assumed_leases == 2);
  CHECK(won.cpus_leased.at_end == 8);
}

TEST_CASE("a lease that is kept is steered to where the other config would put it") {
  const Folder folder;
  {
    Recording daemon(folder.journal(), "mode: observe");
    daemon.sync({cpu_node("c1", 64), gpu_node("g1", 64, 8)});
    daemon.bid(order_of({cpu_service(32)}, "akash1miner"));
    daemon.apply(cluster::LeaseSeen{{"miner", "akash1miner", daemon.now}});
    daemon.apply(
        cluster::PodSeen{{"miner", "0", "g1", replica_request(cpu_service(32), {}), 0, true}});
    daemon.apply(relist_of(daemon.cluster.pods()));
  }
  const Journal journal(folder.journal());
  const std::string webhook = "webhook: {listen: '127.0.0.1:1', cert_file: a, key_file: b}";
  CHECK(replay(journal).gpus_stranded.at_end == 4);
  CHECK(try_rules(journal, kReserve).gpus_stranded.at_end == 4);
  const Results steered = try_rules(journal, std::string(kReserve) + webhook);
  CHECK(steered.gpus_stranded.at_end == 0);
  CHECK(steered.cpus_leased.at_end == 32);
}

std::string cpu_at(const std::string& usd) {
  return "pricing: {usd_per_month: {cpu: " + usd + ", memory: 0}}\n";
}

void win(Recording& daemon, const std::string& name, const Order& order) {
  REQUIRE(daemon.bid(order).decision.bid);
  daemon.lease(name, order);
}

Order one_cpu_for(int tenant) {
  return order_of({cpu_service(1)}, "akash1" + std::to_string(tenant));
}

TEST_CASE("a period keeps the leases that were running at its start") {
  const Folder folder;
  Time since;
  {
    // A segment spans a day, so the period's checkpoint is long after these bids.
    Recording daemon(folder.journal(), cpu_at("730"), {std::chrono::days(12), kGibibyte});
    daemon.sync({cpu_node("c1", 16)});
    win(daemon, "stays", order_of({cpu_service(8)}, "akash1a"));
    win(daemon, "ends within", order_of({cpu_service(4)}, "akash1b"));
    win(daemon, "ends before", order_of({cpu_service(2)}, "akash1c"));
    for (int day = 0; day < 3; ++day) daemon.pass(25h);
    daemon.end_lease("ends before");
    daemon.pass(1h);
    since = daemon.now;
    daemon.configure(cpu_at("730") + "mode: paused");
    daemon.bid(order_of({cpu_service(8)}, "akash1large"));
    daemon.bid(order_of({cpu_service(1)}, "akash1small"));
    daemon.pass(10h);
    daemon.end_lease("ends within");
    daemon.pass(10h);
  }
  const Journal journal(folder.journal());
  const Assumptions assumed = assume(journal, since, {});
  CHECK(assumed.orders == 2);

  const Results happened = what_happened(journal, assumed);
  CHECK((happened.leases == 2 && happened.earlier_leases == 2));
  CHECK(happened.revenue_usd.fixed(2) == "200.00");
  CHECK(happened.usd_per_month.str() == "5840");

  // They keep their room and their price, and they are why the new bid wins.
  const Results cheaper = what_if(journal, assumed, config_of(cpu_at("365")));
  CHECK(cheaper.declines.at(policy::ReasonCode::NoCapacity) == 1);
  CHECK((cheaper.leases == 3 && cheaper.assumed_leases == 1));
  CHECK(cheaper.revenue_usd.fixed(2) == "210.00");
  CHECK(cheaper.cpus_leased.at_end == 9);

  CHECK(assume(journal, journal.end() + 1s, {}).earlier.leases == 0);
}

TEST_CASE("a dearer bid wins less often") {
  const Folder folder;
  const bool made = GENERATE(true, false);
  CAPTURE(made);
  {
    // The first lease gives bids that were never made a rate of 100%.
    Recording daemon(folder.journal(), cpu_at("730"));
    daemon.sync({cpu_node("c1", 128)});
    for (int tenant = 0; tenant < 100; ++tenant) {
      if (made || tenant == 0) {
        win(daemon, std::to_string(tenant), one_cpu_for(tenant));
        continue;
      }
      daemon.configure(cpu_at("730") + "mode: paused");
      daemon.bid(one_cpu_for(tenant));
    }
    daemon.pass(10h);
  }
  const Journal journal(folder.journal());
  const std::string mode = GENERATE("mode: enforce", "mode: observe");
  const auto at = [&](const std::string& usd) { return try_rules(journal, cpu_at(usd) + mode); };
  CHECK(at("365").leases == 100);
  CHECK(at("730").leases == 100);
  CHECK(at("803").leases == 90);
  CHECK(at("1095").leases == 50);
  CHECK(at("1095").cpus_leased.at_end == 50);
  const Results tenfold = at("7300");
  CHECK((tenfold.bids == 100 && tenfold.leases == 0));
  CHECK(tenfold.outbid_leases == (made ? 100 : 1));
  CHECK(tenfold.revenue_usd.is_zero());
}

TEST_CASE("a dearer bid wins where that tenant has paid as much for the same order") {
  const Folder folder;
  {
    Recording daemon(folder.journal(), cpu_at("1"));
    daemon.sync({cpu_node("c1", 16)});
    win(daemon, "kept", one_cpu_for(1));
    win(daemon, "another tenant", one_cpu_for(2));
    win(daemon, "another size", order_of({cpu_service(4)}, one_cpu_for(1).owner));
    daemon.configure(cpu_at("3"));
    win(daemon, "dear", one_cpu_for(1));
  }
  const Results dearer = try_rules(Journal(folder.journal()), cpu_at("3"));
  CHECK((dearer.leases == 2 && dearer.outbid_leases == 2));
  CHECK(dearer.usd_per_month.str() == "6");
}

TEST_CASE("a price above the tenant's maximum is no bid, however small the rise") {
  const Folder folder;
  {
    Recording daemon(folder.journal(), cpu_at("1"));
    daemon.sync({cpu_node("c1", 16)});
    Order order = one_cpu_for(1);
    order.max_price = Decimal::parse("2.33");  // A dollar a month is 2.326 a block.
    win(daemon, "web", order);
    daemon.configure("mode: paused");
    daemon.bid(order);
  }
  const std::string mode = GENERATE("mode: enforce", "mode: observe");
  const Results dearer = try_rules(Journal(folder.journal()), cpu_at("1.01") + mode);
  CHECK(dearer.declines.at(policy::ReasonCode::PriceTooLow) == 2);
  CHECK((dearer.bids == 0 && dearer.leases == 0 && dearer.cpus_leased.at_end == 0));
}

TEST_CASE("a sweep sets an adaptive reserve with no amounts beside fixed ones") {
  Sweep sweep(*config_of("reserve: {per_idle_gpu: {adaptive: true}}").settings);
  REQUIRE((sweep.steps.size() == 9 && sweep.current == 8));
  CHECK_FALSE(sweep.steps[0].reserve().on());
  CHECK((sweep.steps[4].reserve().each == amounts(8, 32) && !sweep.steps[4].reserve().adaptive));
  CHECK((sweep.steps[8].reserve().each == Resources{} && sweep.steps[8].reserve().adaptive));
  sweep.steps[1].results.revenue_usd = Decimal{1000};
  sweep.steps[7].results.revenue_usd = Decimal{1000};
  sweep.steps[8].results.revenue_usd = Decimal{990};
  CHECK(sweep.recommended() == 8);
  sweep.steps[8].results.revenue_usd = Decimal{989};
  CHECK(sweep.recommended() == 1);
}

TEST_CASE("under an adaptive reserve, a GPU is stranded without what the leases took for one") {
  const Folder folder;
  const int leases = GENERATE(4, 5);
  {
    Recording daemon(folder.journal(), "reserve: {per_idle_gpu: {adaptive: true}}");
    daemon.sync({gpu_node("g1", 256, 16)});
    for (int lease = 0; lease < leases; ++lease) {
      win(daemon, std::to_string(lease), order_of({gpu_service(1, 10 + lease)}, "akash1ai"));
    }
  }
  CHECK(assume(Journal(folder.journal()), Time::min(), {}).yardstick.each ==
        (leases == 5 ? amounts(12, 1) : policy::kStartingReserve));
}

}  // namespace
}  // namespace bidgate::testing
