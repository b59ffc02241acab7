#include <fmt/format.h>

#include "bidgate/reports/demand.h"
#include "bidgate/reports/missed.h"
#include "bidgate/reports/order_file.h"
#include "bidgate/reports/why.h"
#include "bidgate/reports/workload.h"
#include "recording.h"

namespace bidgate::testing {
namespace {

using Lines = std::vector<std::string>;

constexpr Time kFirstBlock{std::chrono::days(20'000)};
constexpr Duration kOneMonth = 730h;

const Cause kNeedsBeta3{"capability", "beta3", "it needs beta3"};
const Cause kNeedsAudit{"auditor", "akash1audit", "it needs an audit"};
const Cause kLacksRoom{"no_room", "", "no node has room"};

Coins uact(std::string_view amount) {
  return {"uact", Decimal::parse(amount)};
}

// With a million blocks a month, a uact a block is a dollar a month.
struct Network {
  OrderStory& post(std::string owner, std::vector<Cause> causes, std::string_view leased_at = "") {
    OrderStory story{.id = {std::move(owner), {stories.size() + 1, 1, 1}},
                     .created = kFirstBlock,
                     .seen_created = true,
                     .order = order_of({cpu_service(2)}),
                     .causes = std::move(causes),
                     .usd_per_coin = Decimal{1}};
    if (!leased_at.empty()) story.lease = {"akash1rival", false, uact(leased_at), kFirstBlock};
    return stories.emplace_back(std::move(story));
  }

  const journal::StoryStore& after(Duration time = 1h) {
    store->write({"main", 9, kFirstBlock + time, kFirstBlock}, stories, kFirstBlock + time);
    return *store;
  }

  api::Missed missed(Duration time = 1h) {
    return reports::report_missed(after(time), Time::min(), 1'000'000);
  }

  std::vector<OrderStory> stories;
  std::shared_ptr<journal::StoryStore> store =
      journal::StoryStore::for_writing("", {std::chrono::days(900), kGibibyte});
};

// "REMEDY: ORDERS LEASED OWNERS USD".
Lines rows_of(const api::Missed& missed) {
  Lines rows;
  for (const api::MissedGroup& group : missed.groups) {
    rows.push_back(fmt::format("{}: {} {} {} {}", group.remedy, group.orders, group.leased,
                               group.owners, group.usd_per_month.str()));
  }
  return rows;
}

std::string words_for(const OrderStory& story, Duration read_for = 1h, Duration unread = {}) {
  policy::Settings settings;
  settings.pricing.blocks_per_month = 1'000'000;
  const api::ChainOrder told =
      reports::tell_story(story, kFirstBlock + read_for, kFirstBlock + read_for + unread, settings);
  return fmt::format("{}: {}", told.outcome,
                     fmt::join(told.story.begin() + 2, told.story.end(), " "));
}

TEST_CASE("why tells each way that an order can go") {
  Network network;
  OrderStory story = network.post("akash1a", {});
  const auto priced = [&] { story.call = {kFirstBlock, *story.order, Decimal{2}}; };
  const auto leased = [&](bool ours, std::string_view price) {
    story.lease = {"akash1rival", ours, uact(price), kFirstBlock};
  };
  SECTION("not read yet") {
    CHECK_THAT(words_for(story),
               ContainsSubstring("has yet to find out why. It has no lease yet."));
  }
  SECTION("refused before the hook") {
    story.causes = {kNeedsBeta3, kNeedsAudit};
    leased(false, "1.50");
    CHECK(words_for(story) ==
          "not_asked: The provider refused it before the hook, for capability: it needs beta3 "
          "Also for auditor: it needs an audit It was leased to akash1rival, at 1.5 uact a block "
          "($1.50 a month).");
  }
  SECTION("declined") {
    story.call = {kFirstBlock, *story.order, std::nullopt, {{"ratio", "", "too much CPU"}}};
    story.closed = kFirstBlock;
    CHECK(words_for(story) ==
          "declined: bidgate declined it, for ratio: too much CPU It was closed with no lease.");
  }
  SECTION("lost") {
    priced();
    story.our_bid = uact("2");
    leased(false, "1.6");
    CHECK(words_for(story) ==
          "lost: We bid 2 uact a block ($2.00 a month). We lost to akash1rival, at 1.6 uact a "
          "block ($1.60 a month). Our price was 0.4 (25.0%) higher.");
    leased(false, "4");
    CHECK_THAT(words_for(story), ContainsSubstring("Our price was 2 (50.0%) lower"));
  }
  SECTION("won") {
    priced();
    story.our_bid = uact("2");
    story.rival_bids = 2;
    story.lowest_rival = uact("3");
    leased(true, "2");
    CHECK_THAT(words_for(story), ContainsSubstring("We won the lease, at 2 uact a block ($2.00 a "
                                                   "month). Others made 2 bids, the lowest at 3."));
  }
  SECTION("priced, with no bid") {
    priced();
    CHECK_THAT(words_for(story, 6s), ContainsSubstring("our bid is not on the chain yet"));
    CHECK_THAT(words_for(story, 6s, 53s), ContainsSubstring("our bid is not on the chain yet"));
    CHECK_THAT(words_for(story, 6s, 54s),
               ContainsSubstring("no bid of ours appeared on the chain up to the last block read, "
                                 "at 2024-10-04 00:00:06 UTC."));
    CHECK_THAT(words_for(story, 60s), ContainsSubstring("no bid of ours appeared on the chain. "));
    leased(false, "1");
    CHECK_THAT(words_for(story), ContainsSubstring("says why. It was leased to akash1rival"));
  }
  SECTION("bid with no call") {
    story.our_bid = uact("2");
    CHECK_THAT(words_for(story), ContainsSubstring("The provider bid without asking"));
    story.causes = {{"not_running", "", "down"}};
    CHECK_THAT(words_for(story), ContainsSubstring("bidgate was not answering then"));
    CHECK(reports::tell_story(story, kFirstBlock, kFirstBlock, {}).reasons.empty());
  }
}

TEST_CASE("why says that sizes are totals, and that a GPU may be of any model") {
  Service service = gpu_service(1, 2, 3);
  service.cards = {{.vendor = "nvidia"}};
  const OrderStory story{.order = order_of({service})};
  CHECK_THAT(reports::tell_story(story, kFirstBlock, kFirstBlock, {}).story.at(1),
             ContainsSubstring("3 replicas, with a total of 6 CPU, ") &&
                 ContainsSubstring("3 GPUs (any nvidia)"));
}

TEST_CASE("why takes an order by any of its names, and lists them for what is none") {
  const auto [name, owner, read] = GENERATE(table<std::string, std::string, std::string>({
      {" 7 ", "", "/7/0/0"},
      {"7/1/2", " Akash1a", "akash1a/7/1/2"},
      {"akash1a/7/", "", "akash1a/7/0/0"},
      {"AKASH1A/7/1/2/akash1us", "akash1a", "akash1a/7/1/2"},
  }));
  const reports::OrderQuestion asked = reports::question_named(name, owner);
  CHECK(fmt::format("{}/{}/{}/{}", asked.owner, asked.dseq, asked.gseq.value_or(0),
                    asked.oseq.value_or(0)) == read);
  for (const char* bad : {"", "/", "akash1a", "akash1a/x", "7/x", "bob/7", "akash1b/7", "-1"}) {
    CHECK_THROWS_WITH(reports::question_named(bad, "akash1a"),
                      ContainsSubstring("as DSEQ, OWNER/DSEQ or OWNER/DSEQ/GSEQ/OSEQ"));
  }
  CHECK_THROWS_WITH(reports::question_named("7", "bob"),
                    ContainsSubstring("--owner: does not start with akash1"));
}

TEST_CASE("why finds an order among many with its dseq, or says what has been read") {
  Network network;
  CHECK(reports::report_orders(*network.store, {7}, kFirstBlock, {}).lag ==
        "bidgate has read no block yet");
  for (std::uint32_t oseq = 1; oseq <= 150; ++oseq)
    network.post("akash1a", {}).id.number = {7, 1, oseq};
  const api::ChainOrders all = reports::report_orders(network.after(), {7}, kFirstBlock, {});
  CHECK(all.orders.size() == 100);
  CHECK_THAT(all.notes.at(0), ContainsSubstring("Only the last 100"));
  const api::ChainOrders first =
      reports::report_orders(*network.store, {7, "akash1a", 1, 1}, kFirstBlock, {});
  CHECK_THAT(api::to_json(first),
             ContainsSubstring(R"({"orders":[{"owner":"akash1a","dseq":"7","gseq":1,"oseq":1,)"
                               R"("outcome":"not_asked","winning_price":null,"reasons":[],)"));
  const api::ChainOrders none =
      reports::report_orders(*network.store, {7, "akash1b"}, kFirstBlock, {});
  CHECK(none.orders.empty());
  CHECK_THAT(none.notes.at(0), ContainsSubstring("main from 2024-10-04 00:00:00 UTC to block 9"));
}

TEST_CASE("missed demand is ranked by income, and each order is in one group") {
  Network network;
  for (int spam = 0; spam < 9; ++spam) network.post("akash1a", {kLacksRoom});
  network.post("akash1a", {kNeedsBeta3}, "10");
  network.post("akash1b", {kNeedsBeta3}, "20.5");
  network.post("akash1b", {kNeedsBeta3});
  network.post("akash1c", {kNeedsBeta3, kNeedsAudit}, "100");
  network.post("akash1c", {kNeedsAudit, kNeedsBeta3}, "100").usd_per_coin = Decimal{2};
  network.post("akash1d", {{"not_running"}}, "999");
  network.post("akash1d", {{"not_checked"}}, "999");
  network.post("akash1d", {}, "999");
  network.post("akash1d", {}, "999").our_bid = uact("1000");
  const api::Missed missed = network.missed();
  CHECK(rows_of(missed) ==
        Lines{"get an audit by `akash1audit` and advertise `beta3`: 2 2 1 300.00",
              "advertise `beta3`: 3 2 2 30.50", "add room: 9 0 1 0.00"});
  CHECK(std::array{missed.network_orders, missed.orders, missed.not_running, missed.not_checked} ==
        std::array<std::int64_t, 4>{18, 14, 1, 2});
}

TEST_CASE("a remedy says what to do, and a tenant's text stays inside its backticks") {
  const auto [cause, remedy] = GENERATE(table<Cause, std::string>({
      {{"attribute", "a=b or `c"}, "advertise `a=b or \\x60c`"},
      {{"capability", "amd mi100 or nvidia t4 or 12 more"},
       "advertise `amd mi100` or `nvidia t4` or 12 more"},
      {{"auditor", "akash1a or pay more"}, "get an audit by `akash1a` or `pay more`"},
      {{"auditor", "akash1a to sign tier=a or b"}, "have `akash1a` sign `tier=a or b`"},
      {{"no_room", "memory on ` nodes"}, "add memory on \\x60 nodes"},
      {{"not_checked", "provider.ip_operator_url"},
       "offer leased IPs (if you do, set `provider.ip_operator_url`)"},
      {{"not_checked", "provider.status_url"},
       "see if persistent storage is free (set `provider.status_url`)"},
  }));
  Network network;
  network.post("akash1a", {cause});
  CHECK(network.missed().groups.at(0).remedy == remedy);
}

TEST_CASE("with no orders, demand has no note on them, and with no block there is no list") {
  const Folder folder;
  Recording(folder.journal(), "mode: enforce").sync({cpu_node("c1", 1)});
  api::Demand demand = reports::report_demand(journal::Journal(folder.journal()), Time::min());
  const Network network;
  reports::add_missed(demand, *network.store, Time::min(), 1);
  CHECK(demand.notes.empty());
  CHECK(reports::list_missed(*network.store, Time::min()).lines.empty());
}

TEST_CASE("a lease that has ended counts as what it paid, over a month at least") {
  const auto [ran, period, usd] = GENERATE(table<Duration, Duration, std::string>(
      {{5min, 10min, "0.25"}, {73h, kOneMonth, "219.00"}, {kOneMonth, 3 * kOneMonth, "730.00"}}));
  Network network;
  network.post("akash1a", {kNeedsBeta3}, "2190").lease->ended = kFirstBlock + ran;
  CHECK(network.missed(period).groups.at(0).usd_per_month.str() == usd);
}

TEST_CASE("an owner that leases from itself counts as no more than the next") {
  Network network;
  network.post("akash1a", {kNeedsBeta3}, "30000");
  network.post("akash1b", {kNeedsBeta3}, "20000");
  for (int each = 0; each < 3; ++each)
    network.post("akash1self", {kNeedsAudit}, "99999999999999999999");
  const api::Missed missed = network.missed();
  CHECK(rows_of(missed) == Lines{"advertise `beta3`: 2 2 2 50000.00",
                                 "get an audit by `akash1audit`: 3 3 1 30000.00"});
  CHECK_THAT(missed.notes.back(), ContainsSubstring("akash1self pays the most"));
}

TEST_CASE("a large lease counts as no less than an ordinary one, however small the next") {
  Network network;
  network.post("akash1large", {kNeedsBeta3}, "12000");
  network.post("akash1small", {kNeedsAudit}, "3");
  CHECK(rows_of(network.missed()).at(0) == "advertise `beta3`: 1 1 1 5000.00");
}

TEST_CASE("endless attributes, of one owner or of many, hide no leased order") {
  const auto [owners, rows] = GENERATE(table<int, std::size_t>({{1, 18}, {6000, 51}}));
  Network network;
  for (int each = 0; each < 6000; ++each) {
    network.post(std::to_string(each % owners), {{"attribute", std::to_string(each)}});
  }
  network.post("akash1a", {kNeedsBeta3}, "10");
  const api::Missed missed = network.missed();
  CHECK(missed.groups.size() == rows);
  CHECK(rows_of(missed).front() == "advertise `beta3`: 1 1 1 10.00");
  CHECK((missed.groups.back().causes.empty() &&
         missed.groups.back().orders == 6001 - std::ssize(missed.groups) + 1));
}

TEST_CASE("missed orders are listed once each, in pages that a replay reads back") {
  Network network;
  const Order large = order_of(std::vector(20, gpu_service(1, 4)), "akash1a");
  for (int each = 0; each < 400; ++each) {
    OrderStory& story = network.post("akash1a", {kLacksRoom}, each % 3 == 0 ? "" : "5");
    story.order = large;
    story.created += 6s * (each / 7);
    if (each % 3 == 1) story.lease->ended = story.lease->started + 90s;
  }
  network.post("akash1a", {{"not_running"}});
  network.post("akash1a", {kNeedsBeta3}).order->services[0].volumes = {{"no such\nclass", 1}};

  std::vector<reports::ListedOrder> read;
  reports::OrderLines lines([&](const reports::ListedOrder& listed) { read.push_back(listed); });
  api::MissedPage page = reports::list_missed(network.after(), Time::min());
  REQUIRE(page.next);
  for (const api::Json& line : page.lines) lines.read(line.text + '\n');
  page = reports::list_missed(*network.store, reports::start_of_page(*page.next));
  CHECK_FALSE(page.next);
  for (const api::Json& line : page.lines) lines.read(line.text + '\n');

  REQUIRE(read.size() == 401);
  constexpr std::array<Duration, 3> kLasts{0s, 90s, reports::kLongestListedTime};
  for (std::size_t each = 0; each < 400; ++each) {
    CHECK((Time(read[each].at) == network.stories[each].created && read[each].order == large &&
           read[each].lasts == kLasts.at(each % 3)));
  }
  CHECK((Time(read.back().at) == kFirstBlock + 1h && read.back().order.services.empty()));
}

TEST_CASE("a plan takes the leased orders that were missed only for lack of room") {
  const Folder folder;
  Recording(folder.journal(), "mode: enforce").sync({cpu_node("c1", 1)});
  Network network;
  network.post("akash1a", {kLacksRoom});
  network.post("akash1b", {kLacksRoom, kNeedsBeta3}, "5");
  network.post("akash1c", {{"not_checked"}}, "5");
  // One owner's leases have ended, and the other's run side by side.
  for (int each = 0; each < 3; ++each)
    network.post("akash1d", {kLacksRoom}, "5").lease->ended = kFirstBlock;
  for (int each = 0; each < 2; ++each) network.post("akash1e", {kLacksRoom}, "5");
  planner::Needs needs;
  reports::add_declined(journal::Journal(folder.journal()), &network.after(), Time::min(), false,
                        needs);
  CHECK(needs.declined.size() == 3);
  CHECK(needs.declined.at(0).name == folder.journal() + ": a missed order");
  CHECK_THAT(needs.notes.back(), ContainsSubstring("leased elsewhere: 5."));
}

}  // namespace
}  // namespace bidgate::testing
