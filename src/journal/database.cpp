#include "database.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>

#include "trouble.h"

namespace bidgate::journal {
namespace {

constexpr int kWriterWaitMs = 250;
constexpr int kReaderWaitMs = 2000;
constexpr std::int64_t kMostLogPages = 1000;

[[noreturn]] void fail(sqlite3* connection, int code) {
  const auto passing = [](const std::string& message) {
    return Trouble(Trouble::Kind::Passing, message);
  };
  switch (code & 0xff) {
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
      throw passing("is locked by another program");
    case SQLITE_NOTADB:
      throw Trouble(Trouble::Kind::Unusable, "is corrupt, or is no bidgate journal");
    case SQLITE_CORRUPT:
    case SQLITE_CONSTRAINT:
    case SQLITE_ERROR:
      throw Trouble::damaged(sqlite3_errmsg(connection));
    case SQLITE_FULL:
      throw passing("cannot grow: the disk is full");
    case SQLITE_IOERR:
      throw passing("cannot be used: the disk is full, over its quota, or failing");
    case SQLITE_CANTOPEN:
    case SQLITE_READONLY:
      throw passing("cannot be opened: it and its folder must both be writable");
    default:
      throw passing(fmt::format("cannot be used: {}", sqlite3_errstr(code)));
  }
}

auto open_blob(sqlite3* connection, const char* table, const char* column, std::int64_t row,
               bool to_write) {
  sqlite3_blob* blob = nullptr;
  const int code =
      sqlite3_blob_open(connection, "main", table, column, row, to_write ? 1 : 0, &blob);
  if (code != SQLITE_OK) fail(connection, code);
  return std::unique_ptr<sqlite3_blob, int (*)(sqlite3_blob*)>(blob, sqlite3_blob_close);
}

}  // namespace

Query::~Query() {
  sqlite3_reset(statement_);
}

bool Query::step() {
  const int code = sqlite3_step(statement_);
  if (code != SQLITE_ROW && code != SQLITE_DONE) fail(sqlite3_db_handle(statement_), code);
  return code == SQLITE_ROW;
}

int Query::columns() const {
  return sqlite3_column_count(statement_);
}

bool Query::null(int column) const {
  return sqlite3_column_type(statement_, column) == SQLITE_NULL;
}

std::int64_t Query::integer(int column) const {
  return sqlite3_column_int64(statement_, column);
}

std::string_view Query::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

void Query::bind(int index, std::int64_t number) {
  sqlite3_bind_int64(statement_, index, number);
}

// A null pointer would bind NULL, so these two never pass one.
void Query::bind(int index, std::string_view text) {
  sqlite3_bind_text64(statement_, index, text.empty() ? "" : text.data(), text.size(),
                      SQLITE_STATIC, SQLITE_UTF8);
}

void Query::bind(int index, Blob blob) {
  sqlite3_bind_blob64(statement_, index, blob.bytes.empty() ? "" : blob.bytes.data(),
                      blob.bytes.size(), SQLITE_STATIC);
}

void Query::bind(int first, const std::vector<Nullable>& values) {
  sqlite3_clear_bindings(statement_);
  for (int index = first; const Nullable& value : values) {
    if (value) bind(index, *value);
    ++index;
  }
}

void Database::Close::operator()(sqlite3* connection) const {
  sqlite3_close(connection);
}

void Database::Close::operator()(sqlite3_stmt* statement) const {
  sqlite3_finalize(statement);
}

Database::Database(const std::string& path, Access access) {
  const bool writing = access == Access::Write;
  sqlite3* opened = nullptr;
  const int code = sqlite3_open_v2(
      path.c_str(), &opened,
      SQLITE_OPEN_NOMUTEX | (writing ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY), nullptr);
  connection_.reset(opened);
  if (code != SQLITE_OK) fail(opened, code);
  sqlite3_busy_timeout(opened, writing ? kWriterWaitMs : kReaderWaitMs);
}

void Database::execute(const std::string& script) {
  const int code = sqlite3_exec(connection_.get(), script.c_str(), nullptr, nullptr, nullptr);
  if (code != SQLITE_OK) fail(connection_.get(), code);
}

void Database::create(const FileKind& kind) {
  execute(
      fmt::format("PRAGMA auto_vacuum = INCREMENTAL; BEGIN; PRAGMA application_id = {};"
                  "PRAGMA user_version = {}; {} COMMIT; PRAGMA journal_mode = WAL",
                  kind.application_id, kind.format, kind.schema));
}

void Database::require(const FileKind& kind) {
  if (number("PRAGMA application_id") != kind.application_id) {
    throw Trouble(Trouble::Kind::Unusable,
                  fmt::format("is not a bidgate {}, but another database", kind.name));
  }
  const std::int64_t format = number("PRAGMA user_version");
  if (format > kind.format) {
    throw Trouble(Trouble::Kind::Unusable,
                  fmt::format("has format version {}, from a newer bidgate: this one knows "
                              "versions up to {}",
                              format, kind.format));
  }
  if (format < 1) throw Trouble::damaged("it has no format version");
}

void Database::require_sound(const std::atomic<bool>& stop) {
  // A check of a small file ends before it is first asked.
  constexpr int kInstructions = 100'000;
  sqlite3_progress_handler(
      connection_.get(), kInstructions,
      [](void* flag) { return static_cast<const std::atomic<bool>*>(flag)->load() ? 1 : 0; },
      const_cast<std::atomic<bool>*>(&stop));
  Query result = query("PRAGMA quick_check(1)");
  if (!result.step() || result.bytes(0) != "ok") throw Trouble::damaged("SQLite's check fails");
}

std::string Database::start_of_blob(const char* table, const char* column, std::int64_t row,
                                    int bytes) {
  const auto blob = open_blob(connection_.get(), table, column, row, false);
  const int size = std::min(bytes, sqlite3_blob_bytes(blob.get()));
  std::string start(static_cast<std::size_t>(size), '\0');
  const int code = sqlite3_blob_read(blob.get(), start.data(), size, 0);
  if (code != SQLITE_OK) fail(connection_.get(), code);
  return start;
}

void Database::fill_blob(const char* table, const char* column, std::int64_t row,
                         std::initializer_list<std::string_view> parts) {
  const auto blob = open_blob(connection_.get(), table, column, row, true);
  for (int at = 0; const std::string_view part : parts) {
    const int size = static_cast<int>(part.size());
    const int code = sqlite3_blob_write(blob.get(), part.data(), size, at);
    if (code != SQLITE_OK) fail(connection_.get(), code);
    at += size;
  }
}

void Database::abandon() {
  sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
}

std::int64_t Database::share_with_log(std::int64_t max_bytes) {
  const std::int64_t page_bytes = number("PRAGMA page_size");
  const std::int64_t log_pages = std::min(max_bytes / 20 / page_bytes, kMostLogPages);
  execute(fmt::format("PRAGMA wal_autocheckpoint = {}; PRAGMA journal_size_limit = {}", log_pages,
                      log_pages * page_bytes));
  // The log can pass its own limit by one transaction.
  return max_bytes - 3 * log_pages * page_bytes;
}

std::int64_t Database::file_bytes() {
  return number("PRAGMA page_count") * number("PRAGMA page_size");
}

std::int64_t Database::used_bytes() {
  return file_bytes() - number("PRAGMA freelist_count") * number("PRAGMA page_size");
}

sqlite3_stmt* Database::prepared(const char* sql) {
  auto& statement = statements_[sql];
  if (!statement) {
    sqlite3_stmt* made = nullptr;
    const int code = sqlite3_prepare_v2(connection_.get(), sql, -1, &made, nullptr);
    if (code != SQLITE_OK) fail(connection_.get(), code);
    statement.reset(made);
  }
  return statement.get();
}

std::int64_t Database::changes() const {
  return sqlite3_changes(connection_.get());
}

// SQLite has often done so itself, and then this fails harmlessly.
void Database::roll_back() {
  sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

}  // namespace bidgate::journal
