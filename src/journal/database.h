#pragma once

// The little of SQLite that the journal needs. Every failure is a Trouble.

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bidgate/model/time.h"

struct sqlite3;
struct sqlite3_stmt;

namespace bidgate::journal {

struct Blob {
  std::string_view bytes;
};

// Any value as its bytes. A column of integers takes a number's digits as that number.
using Nullable = std::optional<std::string_view>;

// One run of a statement. What is bound to it must outlive it.
class Query {
 public:
  explicit Query(sqlite3_stmt* statement) : statement_(statement) {}
  Query(const Query&) = delete;
  Query& operator=(const Query&) = delete;
  ~Query();

  template <typename... Values>
  Query(sqlite3_stmt* statement, const Values&... values) : Query(statement) {
    int index = 0;
    (bind(++index, values), ...);
  }

  // Says whether there is another row.
  bool step();

  int columns() const;
  bool null(int column) const;
  std::int64_t integer(int column) const;
  Time time(int column) const { return Time(Duration(integer(column))); }
  // Of text or a blob. Valid until the next step.
  std::string_view bytes(int column) const;

 private:
  void bind(int index, std::int64_t number);
  void bind(int index, Time time) { bind(index, time.time_since_epoch().count()); }
  void bind(int index, std::string_view text);
  void bind(int index, Blob blob);
  void bind(int first, const std::vector<Nullable>& values);

  sqlite3_stmt* statement_;
};

// What an SQLite file is for.
struct FileKind {
  std::string_view name;
  std::int64_t application_id = 0;
  std::int64_t format = 0;
  std::string schema;
};

const FileKind& journal_kind();

class Database {
 public:
  enum class Access : std::uint8_t { Read, Write };

  // The file must exist.
  Database(const std::string& path, Access access);

  void execute(const std::string& script);

  // Statements are kept by the address of their text, so `sql` must be a constant.
  template <typename... Values>
  Query query(const char* sql, const Values&... values) {
    return Query(prepared(sql), values...);
  }
  // Runs it, and says how many rows it changed.
  template <typename... Values>
  std::int64_t change(const char* sql, const Values&... values) {
    query(sql, values...).step();
    return changes();
  }
  // The first value that it gives, or 0.
  template <typename... Values>
  std::int64_t number(const char* sql, const Values&... values) {
    Query row = query(sql, values...);
    return row.step() ? row.integer(0) : 0;
  }

  // Its first bytes. A query would load it whole.
  std::string start_of_blob(const char* table, const char* column, std::int64_t row, int bytes);
  // Fills a zeroblob of their size. A statement would copy them whole.
  void fill_blob(const char* table, const char* column, std::int64_t row,
                 std::initializer_list<std::string_view> parts);

  // Rolls back if `work` throws.
  template <typename Work>
  void transaction(const char* begin, Work work) {
    change(begin);
    try {
      work();
      change("COMMIT");
    } catch (...) {
      roll_back();
      throw;
    }
  }

  // Gives an empty database its header and tables.
  void create(const FileKind& kind);
  // Throws unless it is of that kind, in a format that this release knows.
  void require(const FileKind& kind);
  // Reads the whole file, unless `stop` is set first.
  void require_sound(const std::atomic<bool>& stop);
  // Closing then writes nothing.
  void abandon();

  // Gives the write-ahead log its share of that size, and says how much is left for the file.
  std::int64_t share_with_log(std::int64_t max_bytes);
  std::int64_t file_bytes();
  std::int64_t used_bytes();

 private:
  struct Close {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  sqlite3_stmt* prepared(const char* sql);
  std::int64_t changes() const;
  void roll_back();

  std::unique_ptr<sqlite3, Close> connection_;
  std::map<const char*, std::unique_ptr<sqlite3_stmt, Close>> statements_;
};

}  // namespace bidgate::journal
