#include "bidgate/journal/story_store.h"

#include <filesystem>
#include <mutex>

#include "bidgate/model/input_error.h"
#include "codec.h"
#include "reading.h"
#include "side_file.h"
#include "story_descriptions.h"

namespace bidgate::journal {
namespace {

constexpr std::int64_t kStoriesShareOfJournal = 4;
constexpr std::int64_t kStoriesInMemoryBytes = 16 * kMebibyte;
// The lock is held for one page at a time.
constexpr std::int64_t kStoryPageBytes = 256 << 10;

const FileKind& stories_kind() {
  static const FileKind kKind{.name = "chain journal",
                              .application_id = 0x62696463,  // "bidc"
                              .format = 1,
                              .schema = R"(
CREATE TABLE position (network TEXT NOT NULL, body BLOB NOT NULL);
CREATE TABLE stories (
  seq INTEGER PRIMARY KEY, network TEXT NOT NULL, owner TEXT NOT NULL, dseq INTEGER NOT NULL,
  gseq INTEGER NOT NULL, oseq INTEGER NOT NULL, created_us INTEGER NOT NULL, body BLOB NOT NULL);
CREATE UNIQUE INDEX stories_by_id ON stories (dseq, owner, gseq, oseq, network);
CREATE INDEX stories_by_age ON stories (created_us);
)"};
  return kKind;
}

std::string record_blob(const auto& value) {
  std::string blob(1, kFormatMark);
  Encoder{blob}(value);
  return blob;
}

template <typename Value>
Value from_record_blob(std::string_view blob) {
  return Decoder::of_blob(blob).take<Value>();
}

// SQLite's integers are signed.
std::int64_t dseq_column(std::uint64_t dseq) {
  return static_cast<std::int64_t>(dseq);
}

template <typename Work>
auto naming_stories(Work work) {
  try {
    return work();
  } catch (const Trouble& trouble) {
    throw InputError(std::string("the chain journal ") + trouble.what());
  }
}

}  // namespace

struct StoryStore::State {
  // Runs work(database) under the lock.
  template <typename Work>
  auto use(Work work) {
    const std::lock_guard lock(mutex);
    return naming_stories([&] {
      if (unguarded) return work(*unguarded);
      return file->use([&](Database& database) {
        if (file->take_opened()) cap_bytes.reset();
        return work(database);
      });
    });
  }

  // Drops a few of the oldest stories if a limit is passed, and says whether it did.
  bool trim(Database& database, Time now) {
    if (!cap_bytes) {
      cap_bytes = file ? database.share_with_log(limits.max_size_bytes / kStoriesShareOfJournal)
                       : kStoriesInMemoryBytes;
    }
    const Time before = database.used_bytes() > *cap_bytes ? Time::max() : now - limits.retention;
    if (database.change(
            "DELETE FROM stories WHERE seq IN "
            "(SELECT seq FROM stories WHERE created_us < ? ORDER BY created_us LIMIT 32)",
            before) > 0) {
      return true;
    }
    if (database.file_bytes() > *cap_bytes) database.execute("PRAGMA incremental_vacuum");
    return false;
  }

  std::mutex mutex;
  JournalLimits limits;
  std::optional<std::int64_t> cap_bytes;  // Worked out again when the limits or the file change.
  std::optional<Database> unguarded;      // In memory, or only read. Otherwise there is `file`.
  std::optional<SideFile> file;
};

std::string stories_path(const std::string& journal_path) {
  return journal_path.empty() ? "" : journal_path + ".chain";
}

StoryStore::StoryStore(std::unique_ptr<State> state) : state_(std::move(state)) {}

StoryStore::~StoryStore() = default;

std::shared_ptr<StoryStore> StoryStore::for_writing(const std::string& path, JournalLimits limits) {
  auto state = std::make_unique<State>();
  state->limits = limits;
  if (path.empty()) {
    naming_stories([&] {
      state->unguarded.emplace(":memory:", Database::Access::Write).create(stories_kind());
    });
  } else {
    state->file.emplace(path, stories_kind());
  }
  return std::shared_ptr<StoryStore>(new StoryStore(std::move(state)));
}

std::shared_ptr<const StoryStore> StoryStore::for_reading(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error == std::errc::no_such_file_or_directory || size == 0) return nullptr;
  if (error) throw InputError("the chain journal cannot be read: " + error.message());
  auto state = std::make_unique<State>();
  naming_stories([&] { state->unguarded.emplace(open_read_only(path, stories_kind())); });
  return std::shared_ptr<const StoryStore>(new StoryStore(std::move(state)));
}

void StoryStore::write(const ChainPosition& position, const std::vector<OrderStory>& stories,
                       Time now) {
  state_->use([&](Database& database) {
    database.transaction("BEGIN IMMEDIATE", [&] {
      database.change("REPLACE INTO position (rowid, network, body) VALUES (1, ?, ?)",
                      position.network, Blob{record_blob(position)});
      for (const OrderStory& story : stories) {
        const OrderNumber& number = story.id.number;
        database.change(
            "INSERT INTO stories VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7) "
            "ON CONFLICT DO UPDATE SET created_us = ?6, body = ?7",
            position.network, story.id.owner, dseq_column(number.dseq), number.gseq, number.oseq,
            story.created, Blob{record_blob(story)});
      }
    });
  });
  while (state_->use([&](Database& database) { return state_->trim(database, now); })) {
  }
}

void StoryStore::set_limits(JournalLimits limits) {
  const std::lock_guard lock(state_->mutex);
  state_->limits = limits;
  state_->cap_bytes.reset();
}

bool StoryStore::refused() const {
  const std::lock_guard lock(state_->mutex);
  return state_->file && state_->file->refused();
}

ChainPosition StoryStore::position() const {
  return state_->use([](Database& database) {
    Query row = database.query("SELECT body FROM position");
    return row.step() ? from_record_blob<ChainPosition>(row.bytes(0)) : ChainPosition{};
  });
}

std::optional<OrderStory> StoryStore::find(const OrderId& id) const {
  return state_->use([&](Database& database) -> std::optional<OrderStory> {
    Query row = database.query(
        "SELECT body FROM stories WHERE dseq = ? AND owner = ? AND gseq = ? AND oseq = ? "
        "AND network = (SELECT network FROM position)",
        dseq_column(id.number.dseq), id.owner, id.number.gseq, id.number.oseq);
    if (!row.step()) return std::nullopt;
    return from_record_blob<OrderStory>(row.bytes(0));
  });
}

std::vector<OrderStory> StoryStore::of_deployment(std::uint64_t dseq,
                                                  const std::string& owner) const {
  return state_->use([&](Database& database) {
    std::vector<OrderStory> found;
    for (Query row = database.query(
             "SELECT body FROM stories WHERE seq IN ("
             "  SELECT seq FROM stories WHERE dseq = ?1 AND ?2 IN ('', owner)"
             "  AND network = (SELECT network FROM position) ORDER BY seq DESC LIMIT ?3) "
             "ORDER BY created_us, seq",
             dseq_column(dseq), owner, kMostOfDeployment);
         row.step();) {
      found.push_back(from_record_blob<OrderStory>(row.bytes(0)));
    }
    return found;
  });
}

void StoryStore::stories(Time since, const std::function<void(const OrderStory&)>& visit) const {
  stories_while(since, [&](const OrderStory& story) {
    visit(story);
    return true;
  });
}

void StoryStore::stories_while(Time since,
                               const std::function<bool(const OrderStory&)>& visit) const {
  std::int64_t after_seq = 0;
  const auto next_page = [&](Database& database) {
    std::vector<std::string> page;
    std::int64_t bytes = 0;
    for (Query row = database.query(
             "SELECT created_us, seq, body FROM stories WHERE (created_us, seq) > (?, ?) "
             "AND network = (SELECT network FROM position) ORDER BY created_us, seq",
             since, after_seq);
         bytes < kStoryPageBytes && row.step();) {
      since = row.time(0);
      after_seq = row.integer(1);
      bytes += std::ssize(page.emplace_back(row.bytes(2)));
    }
    return page;
  };
  for (auto page = state_->use(next_page); !page.empty(); page = state_->use(next_page)) {
    for (const std::string& blob : page) {
      if (!visit(naming_stories([&] { return from_record_blob<OrderStory>(blob); }))) return;
    }
  }
}

}  // namespace bidgate::journal
