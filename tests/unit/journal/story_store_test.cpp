#include "bidgate/journal/story_store.h"

#include <filesystem>
#include <fstream>
#include <sstream>

#include "database.h"
#include "samples.h"
#include "support/catch.h"
#include "support/folder.h"

namespace bidgate::journal {
namespace {

using samples::at;
using Stories = std::vector<OrderStory>;

constexpr JournalLimits kRoomy{std::chrono::days(90), kGibibyte};

ChainPosition on(const std::string& network) {
  return {.network = network};
}

OrderStory story_at(std::int64_t second, std::uint64_t dseq, const std::string& owner = "akash1a") {
  return {.id = {owner, {dseq, 1, 1}}, .created = at(second)};
}

// A kilobyte each, a second apart.
Stories bulky_stories(int first, int count) {
  Stories made;
  for (int each = first; each < first + count; ++each) {
    made.push_back(story_at(each, each));
    made.back().causes = {{.message = std::string(1000, 'x')}};
  }
  return made;
}

Stories all_in(const StoryStore& store, Time since = {}) {
  Stories found;
  store.stories(since, [&](const OrderStory& story) { found.push_back(story); });
  return found;
}

std::string file_text(const std::string& path) {
  return (std::stringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

// What tests/data/stories-1.sql holds. A member that is added later must keep its default here.
struct Kept {
  static Decimal money(int whole) { return Decimal::from_attos(Int128{whole} << 60); }

  Order order{.services = {samples::service(3)}, .max_price = money(1)};
  HookCall call{at(1), order, money(2), {{"no_fit", "g1", "It is full."}}, 3};
  OrderStory story{
      .id = {"akash1a", {18'000'000'000'000'000'000U, 4, 5}},
      .created = at(6),
      .seen_created = true,
      .order = order,
      .causes = {{"attribute", "region=\xff", "We lack it."}},
      .call = call,
      .our_bid = Coins{"uact", money(7)},
      .rival_bids = 8,
      .lowest_rival = Coins{"uakt", money(9)},
      .lease = ChainLease{"akash1b", true, {"uact", money(10)}, at(11), at(12), {samples::card()}},
      .closed = at(13),
      .usd_per_coin = money(14)};
  ChainPosition position{"akashnet-2", 15, at(16), at(17), 18, {{at(19), at(20)}}, {call}};
};

TEST_CASE("stories and their position read back, from memory and from a file") {
  const testing::Folder folder;
  const Kept kept;
  const bool in_memory = GENERATE(true, false);
  const std::string path = in_memory ? "" : stories_path(folder.journal());
  CHECK(StoryStore::for_reading(path) == nullptr);
  auto store = StoryStore::for_writing(path, kRoomy);
  CHECK(store->position() == ChainPosition{});
  store->write(kept.position, {kept.story}, at(20));
  if (!in_memory) {
    using std::filesystem::perms;
    CHECK(std::filesystem::status(path).permissions() == (perms::owner_read | perms::owner_write));
    CHECK(StoryStore::for_reading(path)->find(kept.story.id) == kept.story);
    CHECK_THROWS_WITH(StoryStore::for_writing(path, kRoomy)->position(),
                      "the chain journal is locked by another bidgate");
    store.reset();
    store = StoryStore::for_writing(path, kRoomy);
  }
  CHECK(store->position() == kept.position);
  CHECK(store->of_deployment(kept.story.id.number.dseq) == Stories{kept.story});
  CHECK_FALSE(store->find({"akash1b", kept.story.id.number}));
}

TEST_CASE("a chain journal of format 1 still reads as the same values") {
  const testing::Folder folder;
  const Kept kept;
  std::ofstream(folder.journal()).close();
  Database(folder.journal(), Database::Access::Write)
      .execute(file_text("tests/data/stories-1.sql"));
  const auto store = StoryStore::for_writing(folder.journal(), kRoomy);
  CHECK(store->position() == kept.position);
  CHECK(store->find(kept.story.id) == kept.story);
  store->write(kept.position, {kept.story}, at(20));
  CHECK(all_in(*store) == Stories{kept.story});
}

TEST_CASE("a story replaces the one with its id, on its own network only") {
  const auto store = StoryStore::for_writing("", kRoomy);
  store->write(on("main"), {story_at(5, 1), story_at(3, 2)}, at(9));
  store->write(on("main"), {story_at(1, 1)}, at(9));
  store->write(on("test"), {story_at(7, 1)}, at(9));
  CHECK(all_in(*store) == Stories{story_at(7, 1)});
  CHECK(store->of_deployment(2).empty());
  store->write(on("main"), {}, at(9));
  CHECK(all_in(*store) == Stories{story_at(1, 1), story_at(3, 2)});
  CHECK(all_in(*store, at(3)) == Stories{story_at(3, 2)});
}

TEST_CASE("a long read gives each story once, and lets others write meanwhile") {
  const auto store = StoryStore::for_writing("", kRoomy);
  Stories written = bulky_stories(1, 700);
  for (OrderStory& story : written) story.created = at(0);
  store->write(on("main"), written, at(0));
  Stories read;
  store->stories({}, [&](const OrderStory& story) {
    store->write(on("main"), {story}, at(0));
    read.push_back(story);
  });
  CHECK(read == written);
}

TEST_CASE("a flood of orders with one dseq is cut short, and hides no owner's own") {
  const auto store = StoryStore::for_writing("", kRoomy);
  Stories flood;
  for (int each = 0; each < 300; ++each) flood.push_back(story_at(each, 7, std::to_string(each)));
  store->write(on("main"), flood, at(300));
  CHECK(store->of_deployment(7) == Stories(flood.end() - 100, flood.end()));
  CHECK(store->of_deployment(7, "0") == Stories{flood.front()});
}

TEST_CASE("stories go when they pass the retention") {
  const auto store = StoryStore::for_writing("", kRoomy);
  store->write(on("main"), bulky_stories(0, 100), at(100));
  store->set_limits({std::chrono::seconds(10), kGibibyte});
  store->write(on("main"), {}, at(100));
  CHECK(all_in(*store) == bulky_stories(90, 10));
}

TEST_CASE("a full file drops its oldest stories, within a quarter of the journal's size") {
  const testing::Folder folder;
  const auto store = StoryStore::for_writing(folder.journal(), kRoomy);
  store->write(on("main"), bulky_stories(0, 2000), at(0));
  store->set_limits({kRoomy.retention, 4 * kMebibyte});
  for (int first = 2000; first < 3000; first += 20) {
    store->write(on("main"), bulky_stories(first, 20), at(0));
  }
  CHECK(std::filesystem::file_size(folder.journal()) +
            std::filesystem::file_size(folder.journal() + "-wal") <=
        kMebibyte);
  const Stories left = all_in(*store);
  const int count = static_cast<int>(left.size());
  CHECK(count > 500);
  CHECK(left == bulky_stories(3000 - count, count));
}

TEST_CASE("stories in memory keep to 16 MiB") {
  const auto store = StoryStore::for_writing("", kRoomy);
  Stories large = bulky_stories(0, 200);
  for (OrderStory& story : large) story.causes[0].message.resize(100'000);
  store->write(on("main"), large, at(0));
  CHECK_FALSE(store->find(large[200 - 168].id));
  CHECK(store->find(large[200 - 120].id));
}

TEST_CASE("a file that is not a chain journal of a known format is refused, and left alone") {
  const auto [change, cause] = GENERATE(table<std::string, std::string>(
      {{"PRAGMA user_version = 2",
        "has format version 2, from a newer bidgate: this one knows versions up to 1"},
       {"PRAGMA application_id = 5", "is not a bidgate chain journal, but another database"},
       {"", "is corrupt, or is no bidgate journal"}}));
  const testing::Folder folder;
  const std::string path = folder.journal();
  StoryStore::for_writing(path, kRoomy)->position();
  Database(path, Database::Access::Write).execute(change);
  if (change.empty()) std::ofstream(path) << std::string(5000, 'x');
  const std::string before = file_text(path);
  const auto store = StoryStore::for_writing(path, kRoomy);
  CHECK_THROWS_WITH(store->position(), "the chain journal " + cause);
  CHECK(store->refused());
  CHECK_THROWS_WITH(StoryStore::for_reading(path), "the chain journal " + cause);
  CHECK(file_text(path) == before);
}

TEST_CASE("a file that is overwritten in use is left alone, until it is deleted") {
  const testing::Folder folder;
  const std::string path = folder.journal();
  const auto store = StoryStore::for_writing(path, kRoomy);
  store->write(on("main"), {story_at(1, 1)}, at(1));
  std::ofstream(path) << "notes";
  for (int attempt = 0; attempt < 2; ++attempt) {
    CHECK_THROWS_WITH(store->write(on("main"), {}, at(1)),
                      "the chain journal is corrupt, or is no bidgate journal");
  }
  CHECK(file_text(path) == "notes");
  for (const int dseq : {2, 3}) {
    std::filesystem::remove(path);
    store->write(on("main"), {story_at(2, dseq)}, at(2));
    CHECK(all_in(*StoryStore::for_reading(path)) == Stories{story_at(2, dseq)});
  }
}

}  // namespace
}  // namespace bidgate::journal
