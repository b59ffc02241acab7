#include "bidgate/journal/copy.h"

#include <fmt/format.h>

#include <array>
#include <charconv>

#include "bidgate/model/input_error.h"
#include "bidgate/text/strings.h"
#include "codec.h"
#include "journal_file.h"

namespace bidgate::journal {
namespace {

constexpr std::string_view kPageMark = "bidgate journal page\n";
constexpr std::int64_t kCopyPageBytes = kMebibyte;

struct CopiedTable {
  const char* select;  // The rows after ?1 and up to ?2, each behind its key.
  const char* insert;
};

// Segments come last. Readers start at the first of them, and so skip whatever the retention
// dropped during the copy. Checks and holds are left out, since a replay reads neither.
constexpr auto kCopiedTables = std::to_array<CopiedTable>({
    {"SELECT seq, * FROM events WHERE seq > ? AND seq <= ? ORDER BY seq",
     "INSERT INTO events VALUES (?, ?, ?, ?)"},
    {"SELECT seq, * FROM orders WHERE seq > ? AND seq <= ? ORDER BY seq",
     "INSERT INTO orders VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"},
    {"SELECT order_seq, * FROM leases WHERE order_seq > ? AND order_seq <= ? ORDER BY order_seq",
     "INSERT OR REPLACE INTO leases VALUES (?, ?, ?, ?)"},
    {"SELECT first_seq, * FROM segments WHERE first_seq > ? AND first_seq <= ? ORDER BY first_seq",
     "INSERT INTO segments VALUES (?, ?, ?)"},
});

struct Cursor {
  std::int64_t table = 0;
  std::int64_t after = 0;
  std::int64_t last_seq = 0;

  std::string str() const { return fmt::format("{}.{}.{}", table, after, last_seq); }
  bool names_a_table() const { return table >= 0 && table < std::ssize(kCopiedTables); }
};

Cursor parse_cursor(std::string_view text) {
  Cursor cursor;
  const std::array numbers{&cursor.table, &cursor.after, &cursor.last_seq};
  const std::vector<std::string_view> parts = text::split(text, '.');
  for (std::size_t i = 0; i < std::min(parts.size(), numbers.size()); ++i) {
    std::from_chars(parts[i].data(), parts[i].data() + parts[i].size(), *numbers[i]);
  }
  if (cursor.str() != text || !cursor.names_a_table()) throw InputError("there is no such page");
  return cursor;
}

// Returns where the next page starts.
Cursor encode_rows(Database& database, Cursor at, std::string& rows) {
  Encoder out(rows);
  std::int64_t bytes = 0;
  for (Query row = database.query(kCopiedTables.at(at.table).select, at.after, at.last_seq);
       row.step();) {
    at.after = row.integer(0);
    out(row.columns() - 1);
    for (int column = 1; column < row.columns(); ++column) {
      const Nullable value = row.null(column) ? Nullable() : row.bytes(column);
      out(value);
      bytes += std::ssize(value.value_or("")) + 2;
    }
    if (bytes >= kCopyPageBytes) return at;
  }
  return {at.table + 1, 0, at.last_seq};
}

}  // namespace

std::string read_page(const std::string& path, std::string_view cursor) {
  Cursor at = cursor.empty() ? Cursor{} : parse_cursor(cursor);
  Database database(path, Database::Access::Read);
  database.require(journal_kind());
  if (cursor.empty()) {
    at.last_seq = database.number(
        "SELECT max(coalesce((SELECT max(seq) FROM orders), 0),"
        "           coalesce((SELECT max(seq) FROM events), 0))");
  }
  std::string rows;
  const Cursor next = encode_rows(database, at, rows);
  std::string page(kPageMark);
  Encoder(page).operator()(kJournalFormat, at.table, next.table, next.after, next.last_seq);
  return page + rows;
}

struct Copy::State {
  explicit State(const std::string& path) : file(path, never) {
    file.database().execute("PRAGMA synchronous = OFF");
  }

  std::atomic<bool> never = false;
  JournalFile file;
};

Copy::Copy(const std::string& path) try : state_(std::make_unique<State>(path)) {
} catch (const Trouble& trouble) {
  throw InputError(path + " " + trouble.what());
}

Copy::~Copy() = default;

Copy::Next Copy::add(std::string_view page) try {
  if (!page.starts_with(kPageMark)) throw InputError("the answer is not bidgate's");
  Decoder in(page.substr(kPageMark.size()));
  if (in.take<std::int64_t>() > kJournalFormat) {
    throw InputError("the journal is from a newer bidgate: use the daemon's version");
  }
  Cursor at;
  Cursor next;
  in(at.table, next.table, next.after, next.last_seq);
  if (!at.names_a_table()) throw Trouble::damaged("a page has no table");

  Database& database = state_->file.database();
  database.transaction("BEGIN", [&] {
    for (std::vector<Nullable> values; in.goes_on(); values.clear()) {
      for (auto left = in.take<std::size_t>(); left > 0; --left) {
        values.push_back(in.take<bool>() ? in.take<std::string_view>() : Nullable());
      }
      database.change(kCopiedTables.at(at.table).insert, values);
    }
  });
  if (!next.names_a_table()) return {.part_done = 1};
  // Events and orders are nearly all of it.
  const double of_table =
      static_cast<double>(next.after) / std::max(static_cast<double>(next.last_seq), 1.0);
  return {next.str(), std::min((static_cast<double>(next.table) + of_table) / 2, 1.0)};
} catch (const Trouble& trouble) {
  throw InputError(std::string("the journal's copy ") + trouble.what());
}

}  // namespace bidgate::journal
