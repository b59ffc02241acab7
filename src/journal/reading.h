#pragma once

// What the journal's readers share.

#include <filesystem>
#include <string>

#include "bidgate/model/input_error.h"
#include "database.h"
#include "trouble.h"

namespace bidgate::journal {

// Puts the file's name to whatever is wrong with it.
template <typename Work>
auto naming(const std::string& path, Work work) {
  try {
    return work();
  } catch (const Trouble& trouble) {
    throw InputError(path + " " + trouble.what());
  }
}

inline Database open_read_only(const std::string& path, const FileKind& kind) {
  // SQLite would take "file:" or ":memory:" for more than a name.
  Database database(std::filesystem::absolute(path), Database::Access::Read);
  database.require(kind);
  return database;
}

inline Database open_journal_file(const std::string& path) {
  Database database = open_read_only(path, journal_kind());
  // Reports pass over each page once.
  database.execute("PRAGMA cache_size = -256");
  return database;
}

inline Database open_for_reading(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) throw InputError("cannot read the journal " + path + ": " + error.message());
  if (size == 0) throw InputError(path + " is an empty journal: nothing has been recorded yet");
  return open_journal_file(path);
}

// The number before the first row of the segment that `since` falls in.
inline std::int64_t seq_before_segment(Database& database, Time since, std::int64_t last_seq) {
  return database.number(
      "SELECT coalesce("
      "  (SELECT max(first_seq) FROM segments WHERE time_us <= ?1 AND first_seq <= ?2),"
      "  (SELECT min(first_seq) FROM segments), ?2 + 1) - 1",
      since, last_seq);
}

inline std::int64_t orders_lost_since(Database& database, Time since) {
  return database.number("SELECT sum(orders_lost) FROM segments WHERE time_us >= ?", since);
}

}  // namespace bidgate::journal
