#pragma once

// An open Journal, and how its tables are read.

#include <type_traits>
#include <utility>

#include "answer_row.h"
#include "bidgate/journal/journal.h"
#include "bidgate/model/input_error.h"

namespace bidgate::journal {

// A long read would keep the writer from emptying its log, so rows are read a page at a time.
inline constexpr std::int64_t kPageRows = 2000;
inline constexpr std::int64_t kPageBytes = kMebibyte;

// Every paged query takes the rows after ?1 and up to ?2, and starts with seq and time_us.
inline constexpr const char* kOrders =
    "SELECT seq, time_us, owner, bid, reasons, hold, detail, namespace, started_us, ended_us "
    "FROM orders LEFT JOIN leases ON order_seq = seq WHERE seq > ? AND seq <= ? ORDER BY seq";
inline constexpr int kDetailColumn = 6;

// Puts the file's name to whatever is wrong with it.
template <typename Work>
auto naming(const std::string& path, Work work) {
  try {
    return work();
  } catch (const Trouble& trouble) {
    throw InputError(path + " " + trouble.what());
  }
}

struct Journal::State {
  explicit State(std::string file);

  // The number before the first row of the segment that `since` falls in.
  std::int64_t seq_before(Time since);
  // What a daemon learnt after this was opened is left out, so that every pass sees the same.
  Answered read_order(const Query& row) const;

  struct Row;
  // Orders and events, merged. Moves `after` on, and says whether it had to skip dropped rows.
  bool read_page(std::int64_t& after, std::vector<Row>& page);

  // `read` makes a value of each row, and `visit` gets it once the page has been let go.
  template <typename Read, typename Visit>
  void scan(const char* sql, int bulk_column, std::int64_t after, std::int64_t up_to, Time since,
            Read read, const Visit& visit, const Progress& progress) {
    const std::int64_t first = after;
    std::vector<std::pair<Time, std::invoke_result_t<Read, const Query&>>> page;
    for (bool more = true; more; page.clear()) {
      {
        Query rows = database.query(sql, after, up_to);
        std::int64_t bytes = 0;
        for (std::int64_t count = 0; count < kPageRows && bytes < kPageBytes; ++count) {
          more = rows.step();
          if (!more) break;
          after = rows.integer(0);
          bytes += std::ssize(rows.bytes(bulk_column));
          if (rows.time(1) >= since) page.emplace_back(rows.time(1), read(rows));
        }
      }
      for (const auto& [time, value] : page) visit(time, value);
      if (progress && more)
        progress(static_cast<double>(after - first) / static_cast<double>(up_to - first));
    }
  }

  std::string path;
  Database database;
  Time start;
  Time end;
  std::int64_t last_seq = 0;
  std::int64_t last_check = 0;
};

}  // namespace bidgate::journal
