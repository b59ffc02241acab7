#include <fmt/core.h>

#include <fstream>

#include "bidgate/text/strings.h"
#include "bookkeeping.h"

namespace bidgate::testing {
namespace {

// An A100 then costs a dollar an hour, an H100 three, and a block's uact is a dollar a month.
constexpr std::string_view kHourly =
    "pricing: {blocks_per_month: 1000000, usd_per_month: {cpu: 0, memory: 0, ephemeral_storage: 0, "
    "gpu: {a100: 730, h100: 2190}}}\n";
constexpr std::string_view kDoubled =
    "pricing: {usd_per_month: {cpu: 0, memory: 0, ephemeral_storage: 0, gpu: {a100: 1460}}}\n";

std::vector<Node> two_models() {
  return {cpu_node("cpu", 64), gpu_node("a100", 64, 4), gpu_node("h100", 64, 2, card("h100"))};
}

Order one_a100(const std::string& owner = "akash1a") {
  return order_of({gpu_service(1, 1)}, owner);
}

OwnLeaseNews chain_news(std::uint64_t dseq, std::int64_t created, std::int64_t closed,
                        std::vector<BlockTime> blocks) {
  return {"akashnet-2",
          {{{"akash1a", {dseq, 1, 1}}, {"uact", Decimal{1000}}, created, closed, {}, Decimal{1}}},
          std::move(blocks)};
}

bool has_note(const api::Earnings& report, std::string_view words) {
  return std::ranges::any_of(
      report.notes, [&](const std::string& note) { return note.find(words) != std::string::npos; });
}

std::vector<std::string> prices_in(Bookkeeping& books, bool chain_is_followed) {
  books.write();
  std::vector<std::string> prices;
  books.ledger.prices(chain_is_followed, [&](const LeasePrice& price) {
    prices.push_back(fmt::format("{} {} {}", price.namespace_name, price.usd_per_month.str(),
                                 price.from_chain ? "chain" : "bid"));
  });
  return prices;
}

std::vector<RunningLease> many_owners(int count, Time created) {
  std::vector<RunningLease> leases;
  for (int each = 1; each <= count; ++each) {
    const Order order = order_of({gpu_service(each % 7 + 1, 1)}, fmt::format("akash1{:038}", each));
    leases.push_back(running_as(fmt::format("{:045}", each), order, created, each));
  }
  return leases;
}

}  // namespace

TEST_CASE("A lease keeps the price that was bid, and one with no bid the rates when first seen") {
  Bookkeeping books("", kHourly, at("2026-01-31", 14h));
  books.list(two_models(), {running_as("old", one_a100("akash1old"), at("2026-01-31"))});
  books.write();
  REQUIRE(books.bid(one_a100()));
  books.configure(kDoubled);
  books.start(running_as("new", one_a100(), books.now));
  books.pass(15h);
  const api::Earnings report = books.report();
  REQUIRE(report.months.size() == 2);
  CHECK(report.months[0].earned.usd_from_bids.str() == "10.00");
  CHECK(report.months[0].earned.usd_from_rates.str() == "24.00");
  CHECK(report.months[1].earned.usd.str() == "10.00");
  CHECK(report.months[0].unobserved_hours.value == 31 * 24 - 10);
  CHECK(report.total.leases == 2);
  CHECK(report.models.back().gpu_model == "h100");
  CHECK(report.models.back().gpu_time.value().idle_gpu_hours.value == 30);
  CHECK(has_note(report, "set journal.path"));
  CHECK(has_note(report, "Records begin at 2026-01-31 14:00 UTC"));
  CHECK(prices_in(books, false) == std::vector<std::string>{"new 730 bid"});
}

TEST_CASE("GPUs that are dead, or run the provider's own pods, are not leased") {
  Bookkeeping books("", kHourly, at("2026-01-01"));
  Node mixed = gpu_node("a100", 64, 7);
  mixed.hardware.cards = {{card("a100"), 6}, {card("h100"), 2}};
  books.list({mixed}, {running_as("tenant", order_of({gpu_service(4, 1)}, "akash1a"), books.now)});
  books.apply(cluster::PodSeen{{"default", "own", "a100", amounts(1, 1, 2)}});
  books.tick();
  books.pass(100h);
  const api::Earnings report = books.report();
  const api::GpuTime all = report.gpu_time.value();
  CHECK(all.installed_gpu_hours.value == 800);
  CHECK(all.leased_gpu_hours.value == 400);
  CHECK(all.own_gpu_hours.value == 200);
  CHECK(all.idle_gpu_hours.value == 200);
  CHECK(all.out_of_service_gpu_hours.value == 100);
  CHECK(all.idle_percent == 25);
  CHECK(report.models.back().gpu_time.value().installed_gpu_hours.value == 600);
}

TEST_CASE("Nothing is counted for the time that the view is stale") {
  Bookkeeping books("", kHourly, at("2026-01-01"));
  books.list(two_models(), {running_as("old", one_a100(), books.now)});
  books.pass(2h);
  books.write();
  books.cluster = cluster::Cluster(books.cluster.settings(), {});
  books.pass(5h);
  CHECK(has_note(books.report(), "last seen at 2026-01-01 02:00"));
  books.list(two_models());
  books.pass(1h);
  const api::Earnings report = books.report();
  CHECK(report.total.usd.str() == "2.00");
  CHECK(report.gpu_time.value().installed_gpu_hours.value == 18);
  CHECK(has_note(report, "For 5.0 hours"));
}

TEST_CASE("A lease counts once, whether the chain or the cluster shows it first") {
  Bookkeeping books("", kHourly, at("2026-01-01"));
  books.list(two_models());
  const bool chain_first = GENERATE(true, false);
  const RunningLease running = running_as("lease", one_a100(), books.now, 7);
  if (!chain_first) books.start(running);
  books.ledger.add(chain_news(7, 100, 0, {{100, books.now}}));
  CHECK(prices_in(books, true) ==
        std::vector<std::string>{chain_first ? " 1000 chain" : "lease 1000 chain"});
  CHECK(prices_in(books, false).size() == (chain_first ? 0 : 1));
  if (chain_first) books.start(running);
  books.pass(1h);
  books.ledger.add(OwnLeaseNews{"akashnet-2", {}, {{700, books.now}}});
  api::Earnings report = books.report();
  CHECK(report.total.leases == 1);
  CHECK(report.models.front().gpu_model == "a100");
  CHECK(report.total.usd.str() == "0.60");
  CHECK(!report.total.estimated);

  // With the follower stopped, its price goes on as an estimate.
  books.pass(73h);
  report = books.report();
  CHECK(report.total.usd_from_chain.str() == "0.60");
  CHECK(report.total.estimated_usd.str() == "100.00");

  OwnLeaseNews closed = chain_news(7, 100, 1100, {{1200, books.now}});
  books.ledger.add(closed);
  CHECK(books.report().total.usd.str() == "1.00");
  CHECK(books.ledger.unsettled().size() == 1);
  closed.leases.front().paid = Decimal{750'000};
  books.ledger.add(closed);
  books.ledger.add(chain_news(7, 100, 0, {}));
  CHECK(books.report().total.usd.str() == "0.75");
  CHECK(books.ledger.unsettled().empty());
  CHECK(prices_in(books, true) == std::vector<std::string>{"lease 0 chain"});
}

TEST_CASE("A former address stops earning, and never did if the cluster had none of its leases") {
  Bookkeeping books("", kHourly, at("2026-01-01"));
  const bool was_ours = GENERATE(true, false);
  books.list(two_models());
  const RunningLease running = running_as("lease", one_a100(), books.now, 7);
  if (was_ours) books.start(running);
  books.ledger.add(chain_news(7, 100, 0, {{100, books.now}}));
  books.pass(1h);
  books.ledger.add(chain_news(8, 600, 0, {{700, books.now}}));
  CHECK(books.report().total.usd.str() == "0.70");

  if (was_ours) books.end(running);
  books.pass(1h);
  books.ledger.add(OwnLeaseNews{"akashnet-2/akash1new", {}, {{1300, books.now}}});
  CHECK(books.report().total.usd.str() == (was_ours ? "0.70" : "0.00"));
  CHECK(prices_in(books, true).empty());
}

TEST_CASE("A lease counts once, however many others its deployment has had") {
  Bookkeeping books("", kHourly, at("2026-01-02"));
  books.list(two_models());
  OwnLeaseNews news = chain_news(7, 100, 0, {{100, books.now - 1h}, {700, books.now}});
  for (int again = 0; again < 300; ++again) {
    news.leases.push_back(news.leases.front());
    news.leases.back().id.number.gseq = 2;
    news.leases.back().id.number.oseq += again;
  }
  books.ledger.add(news);
  books.ledger.add(chain_news(7, 100, 0, {}));
  CHECK(books.report().total.leases == 301);
}

TEST_CASE("The extra pod of an update that surges adds nothing to a lease's estimate") {
  Bookkeeping books("", kHourly, at("2026-01-01"));
  RunningLease running =
      running_as("lease", order_of({gpu_service(1, 1, 2)}, "akash1a"), books.now);
  Pod updated = running.pods.front();
  updated.name = "updated";
  updated.revision = 2;
  const bool from_the_start = GENERATE(true, false);
  if (from_the_start) running.pods.push_back(updated);
  books.list(two_models(), {running});
  books.pass(10h);
  books.write();
  books.apply(cluster::PodSeen{updated});
  CHECK(books.report().total.usd_from_rates.str() == "20.00");
}

TEST_CASE("The report and the CSV say when the chain is behind, or leases are left out") {
  Bookkeeping books("", kHourly, at("2026-01-02"));
  books.list(two_models(), {{{"no-pods", "akash1a", books.now}}});
  const auto both_say = [&](std::string_view words) {
    books.write();
    reports::EarningsQuestion question = books.question();
    question.chain_is_followed = true;
    const api::Earnings csv{.notes = reports::earnings_csv(books.ledger, question, "").warnings};
    const bool said = has_note(reports::report_earnings(books.ledger, question), words);
    CHECK(has_note(csv, words) == said);
    return said;
  };
  CHECK(both_say("The chain has not been read"));
  CHECK(both_say("no price in USD to go by: 1 lease"));
  CHECK(both_say("Records begin at 2026-01-02"));
  books.ledger.add(OwnLeaseNews{"akashnet-2", {}, {{700, books.now}}});
  books.pass(4min);
  CHECK(!both_say("The chain has"));
  books.pass(2min);
  CHECK(both_say("read only up to 2026-01-02 00:00"));
}

TEST_CASE("A node's wrong height is forgotten with the next block") {
  Bookkeeping books("", kHourly, at("2026-01-02"));
  books.list(two_models());
  books.ledger.add(chain_news(7, 100, 0, {{100, books.now - 1h}, {9'000'000, books.now - 9s}}));
  books.ledger.add(chain_news(7, 100, 0, {{700, books.now}}));
  CHECK(books.report().total.usd.str() == "0.60");
}

TEST_CASE("AKT is an estimate at its first known rate, and with none it is left out") {
  Bookkeeping books("", kHourly, at("2026-03-10"));
  books.list(two_models());
  OwnLeaseNews news = chain_news(7, 1'000'000, 0, {{2'000'000, books.now}});
  news.leases.front().price.denom = "uakt";
  news.leases.front().usd_per_coin.reset();
  books.ledger.add(news);
  CHECK(has_note(books.report(), "no price in USD to go by: 1 lease"));
  for (const std::int64_t rate : {2, 5}) {
    news.leases.front().usd_per_coin = Decimal{rate};
    books.ledger.add(news);
  }
  const api::Earnings report = books.report();
  CHECK(report.total.usd_from_chain.str() == "2000.00");
  CHECK(report.total.estimated_usd.str() == "2000.00");
  CHECK(report.months.back().earned.usd.str() == "591.78");  // 216 of its 730 hours.
  CHECK(report.models.front().gpu_model == "unknown");
  CHECK(has_note(report, "near the start of 2026-03"));
}

TEST_CASE("The ledger starts with what the journal has, and outlasts it") {
  const Folder folder;
  Time stopped;
  {
    Recording old(folder.journal(), kHourly);
    const auto pass_hours = [&](int hours) {
      for (int step = 0; step < 12 * hours; ++step) old.pass(5min);
    };
    old.sync(two_models());
    old.pass(0s);
    const Order both = order_of({gpu_service(1, 1), gpu_service(1, 2, 1, card("h100"))}, "akash1b");
    old.bid(both);
    old.lease("ended", both);
    old.bid(one_a100());
    old.lease("closes-unseen", one_a100(), {7, 1, 1});
    pass_hours(3);
    old.end_lease("ended", 2);
    pass_hours(2);
    stopped = old.now;
  }
  const bool restarted_before = GENERATE(false, true);
  if (restarted_before) {
    Recording(folder.journal(), kHourly, {std::chrono::days(900), kGibibyte}, 9h)
        .sync(two_models());
  }
  for (const bool journal_is_there : {true, true, false}) {
    if (!journal_is_there) std::filesystem::remove(folder.journal());
    Bookkeeping books(folder.journal(), kDoubled, stopped + 10h);
    books.list(two_models());
    const api::Earnings report = books.report();
    CHECK(report.total.usd_from_bids.str() == "17.00");
    CHECK(report.total.leases == 2);
    CHECK(std::abs(report.gpu_time.value().installed_gpu_hours.value - 30) < 0.1);
  }
  Bookkeeping books(folder.journal(), kHourly, stopped + 11h);
  books.list(two_models());
  books.ledger.add(chain_news(7, 100, 6100, {{100, stopped - 5h}, {7000, books.now}}));
  const api::Earnings report = books.report();
  CHECK(report.total.leases == 2);
  CHECK(report.total.usd.str() == "18.00");
}

TEST_CASE("The journal's rarer samples do not cut short a lease that ended unseen") {
  const Folder folder;
  {
    Recording old(folder.journal(), kHourly);
    old.sync(two_models());
    old.bid(one_a100());
    old.lease("lease", one_a100());
    old.pass(5min);
  }
  const Time start{std::chrono::days(20'000)};
  {
    Bookkeeping earlier(folder.journal(), kHourly, start + 5min);
    earlier.list(two_models(), {running_as("lease", one_a100(), start)});
    earlier.pass(4min);
    REQUIRE(earlier.report().total.usd_from_bids.str() == "0.15");
  }
  Recording(folder.journal(), kHourly, {std::chrono::days(900), kGibibyte}, 9h).sync(two_models());
  Bookkeeping books(folder.journal(), kHourly, start + 9h + 1s);
  books.list(two_models());
  CHECK(books.report().total.usd_from_bids.str() == "0.15");
}

TEST_CASE("A bid from before a restart prices the lease that comes after it") {
  const Folder folder;
  cluster::SavedState holds;
  Time stopped;
  {
    Recording old(folder.journal(), kHourly);
    old.sync(two_models());
    old.bid(one_a100());
    old.bid(order_of({gpu_service(2, 1)}, "akash1other"));
    holds = old.cluster.saved_state();
    stopped = old.now;
  }
  Bookkeeping books(folder.journal(), kDoubled, stopped + 10s);
  books.cluster.restore(holds);
  books.list(two_models());
  books.start(running_as("lease", one_a100(), books.now));
  CHECK(prices_in(books, false) == std::vector<std::string>{"lease 730 bid"});
}

TEST_CASE("A ledger that is no database is left alone, and the notes wait for a new one") {
  const Folder folder;
  const std::string path = journal::ledger_path(folder.journal());
  std::ofstream(path) << "someone's notes, and long enough for a header";
  Bookkeeping books(folder.journal(), kHourly, at("2026-01-01"));
  books.list(two_models());
  REQUIRE(books.bid(one_a100()));
  const RunningLease running = running_as("lease", one_a100(), books.now);
  books.start(running);
  books.pass(4h);
  books.end(running);
  CHECK_THROWS_AS(books.write(), InputError);
  CHECK(books.ledger.problem().starts_with("the ledger is corrupt"));
  CHECK(std::filesystem::file_size(path) == 45);
  std::filesystem::remove(path);
  CHECK(books.report().total.usd_from_bids.str() == "4.00");
  CHECK(books.ledger.problem().empty());
}

TEST_CASE("In memory, the ledger is bounded, keeps room for known prices, and says what it lacks") {
  Bookkeeping books("", kHourly, at("2026-01-01"));
  std::vector<Node> nodes = two_models();
  nodes.push_back(gpu_node("spare", 64, 4));
  books.list(nodes, many_owners(5000, books.now));
  books.write();
  REQUIRE(books.bid(one_a100()));
  books.start(running_as("won", one_a100(), books.now));
  books.pass(1h);
  const api::Earnings report = books.report();
  CHECK(report.total.leases > 2000);
  CHECK(report.total.leases < 5000);
  CHECK(report.total.usd_from_bids.str() == "1.00");
  CHECK(has_note(report, "Some leases are left out"));
}

TEST_CASE("Owners past a limit are summed or paged, and no cent is lost") {
  const Folder folder;
  std::vector<RunningLease> leases = many_owners(700, at("2025-12-31", 23h + 17s));
  {
    Bookkeeping earlier(folder.journal(), kHourly, at("2026-01-01"));
    earlier.list(two_models(), leases);
    earlier.write();
  }
  Bookkeeping books(folder.journal(), kHourly, at("2026-01-01", 1h));
  leases.erase(leases.begin() + 50, leases.begin() + 600);
  books.list(two_models(), leases);
  const api::Earnings report = books.report();
  CHECK(report.owner_count == 700);
  CHECK(report.months.back().earned.leases == 150);
  REQUIRE(report.owners.size() == 50);
  CHECK(report.owners.front().earned.usd.str() == "13.97");
  Decimal listed = report.other_owners.value().usd.amount;
  for (const api::OwnerEarnings& owner : report.owners) listed += owner.earned.usd.amount;
  CHECK(listed == report.total.usd.amount);

  const std::string whole = reports::earnings_csv(books.ledger, books.question(), {}).text;
  std::string paged;
  int pages = 0;
  for (reports::CsvPage page; pages == 0 || !page.next_after.empty(); ++pages) {
    page = reports::earnings_csv(books.ledger, books.question(), page.next_after, 10'000);
    paged += page.text;
  }
  CHECK(pages > 5);
  CHECK(paged == whole);
  const std::string cut = reports::earnings_csv(books.ledger, books.question(), {}, 10'000).text;
  CHECK(cut.size() < 11'000);
  Decimal in_rows;
  for (const std::string_view line : text::split(cut, '\n')) {
    if (line.starts_with("202")) in_rows += Decimal::parse(text::split(line, ',')[4]);
  }
  CHECK(in_rows == report.total.usd.amount);

  reports::EarningsQuestion one = books.question();
  one.owner = leases[1].lease.owner;
  const api::Earnings own = reports::report_earnings(books.ledger, one);
  CHECK(own.total.usd.str() == "5.99");
  CHECK(!own.gpu_time);
}

TEST_CASE("No name is a formula in the CSV") {
  const auto [owner, cell] = GENERATE(table<std::string, std::string>({
      {"=cmd|' /C calc'!A0", "'=cmd|' /C calc'!A0"},
      {"+1", "'+1"},
      {" -2", " '-2"},
      {"@SUM(A1,B1)", "\"'@SUM(A1,B1)\""},
      {"a;=1+1", "\"a;'=1+1\""},
      {"say \"=1\"", "\"say \"\"'=1\"\"\""},
      {"rtx-4090", "rtx-4090"},
      {"\x1b[2J", "\\x1b[2J"},
  }));
  Bookkeeping books("", kHourly, at("2026-01-01", 1h));
  books.list(two_models(), {running_as("lease", one_a100(owner), at("2026-01-01"))});
  books.write();
  const std::string csv = reports::earnings_csv(books.ledger, books.question(), {}).text;
  CHECK(csv.substr(csv.find('\n') + 1) ==
        "2026-01,a100," + cell + ",1,1.00,0.00,0.00,1.00,1.00,true,,,,,\r\n");
}

TEST_CASE("Only real months are taken") {
  CHECK(reports::name_of_month(reports::parse_month("2026-12") + 1) == "2027-01");
  for (const char* text : {"", "2026", "2026-1", "2026-13", "2026-00", "1999-12", "2026-01-01"}) {
    CHECK_THROWS_AS(reports::parse_month(text), InputError);
  }
  reports::EarningsQuestion question{.now = at("2026-06-15")};
  const journal::Month june = reports::parse_month("2026-06");
  reports::set_months(question, {}, june + 9);
  CHECK(std::pair(question.first_month, question.last_month) == std::pair(june - 11, june));
  CHECK_THROWS_AS(reports::set_months(question, june + 1, {}), InputError);
  CHECK_THROWS_AS(reports::set_months(question, june - reports::kMostMonths, {}), InputError);
}

}  // namespace bidgate::testing
