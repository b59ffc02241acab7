#include "store.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "answer_row.h"

namespace bidgate::journal {
namespace {

// Anyone may send checks, so they have a share of their own and cannot push orders out.
constexpr std::int64_t kChecksShareOfCap = 20;
constexpr std::int64_t kRowOverheadBytes = 64;
constexpr std::int64_t kSlackBytes = 64 << 10;

}  // namespace

Store::Store(const std::string& path, const std::atomic<bool>& stop)
    : file_(path, stop),
      last_seq_(std::max(database_.number("SELECT max(seq) FROM orders"),
                         database_.number("SELECT max(seq) FROM events"))) {}

void Store::set_limits(const JournalLimits& limits) {
  if (std::exchange(limits_, limits).max_size_bytes == limits.max_size_bytes && cap_bytes_ > 0)
    return;
  cap_bytes_ = 0;
  cap_bytes_ = database_.share_with_log(limits.max_size_bytes);
  shrink();
}

void Store::write(const Batch& batch) {
  file_.require_header();
  tidy(batch.time);
  const std::int64_t needed = batch.bytes() * 3 / 2 + std::min(kSlackBytes, cap_bytes_ / 20);
  const auto too_large = [] {
    return Trouble(Trouble::Kind::TooLarge,
                   "is full: journal.max_size is too small for this cluster");
  };
  if (needed > cap_bytes_ / 2) throw too_large();
  while (database_.used_bytes() + needed > cap_bytes_) {
    if (!has_garbage_ && !drop_oldest_segment(batch.is_checkpoint)) throw too_large();
    delete_some();
  }

  const std::int64_t seq_before = last_seq_;
  try {
    database_.transaction("BEGIN IMMEDIATE", [&] {
      if (batch.is_checkpoint) {
        // This is all of the migration, since older rows are read as they are. A daemon's first
        // batch is a checkpoint, so the file changes its format with its first new row, or not.
        database_.execute(fmt::format("PRAGMA user_version = {}", kJournalFormat));
        database_.change("INSERT INTO segments VALUES (?, ?, ?)", last_seq_ + 1, batch.time,
                         batch.orders_lost_before);
      }
      auto pods = batch.pods.begin();
      batch.for_each([&](Kind kind, Time time, std::string_view body) {
        if (kind == Kind::Pods || kind == Kind::Checkpoint) {
          for (const std::string& chunk : **pods++) add_event(Kind::SomePods, time, chunk);
        }
        write_entry(kind, time, body);
      });
      size_bytes_ = database_.file_bytes();
    });
  } catch (const Trouble&) {
    last_seq_ = seq_before;
    throw;
  }
}

void Store::write_entry(Kind kind, Time time, std::string_view body) {
  Decoder in(body);
  switch (kind) {
    case Kind::Order:
      return insert_answer(database_, "INSERT INTO orders VALUES (?,?,?,?,?,?,?,?,?,?,?,?)",
                           ++last_seq_, time, body);
    case Kind::Check: {
      // A check's number counts bytes, which makes their share easy to keep.
      const std::int64_t seq =
          database_.number("SELECT max(seq) FROM checks") + std::ssize(body) + kRowOverheadBytes;
      database_.change("DELETE FROM checks WHERE seq < ?", seq - cap_bytes_ / kChecksShareOfCap);
      return insert_answer(database_, "INSERT INTO checks VALUES (?,?,?,?,?,?,?,?,?,?,?,?)", seq,
                           time, body);
    }
    case Kind::Won: {
      // A lease comes soon after its bid, so looking back costs less than an index would.
      const auto hold = in.take<std::int64_t>();
      const auto lease = in.take<std::string_view>();
      database_.change(
          "INSERT OR REPLACE INTO leases SELECT ?1, seq, coalesce("
          "  (SELECT started_us FROM leases WHERE namespace = ?1 AND ended_us IS NULL),"
          "  max(?2, time_us)), NULL "
          "FROM orders WHERE hold = ?3 AND seq > ?4 - 1000000 ORDER BY seq DESC LIMIT 1",
          lease, in.take<Time>(), hold, last_seq_);
      return;
    }
    case Kind::NotWon:
      database_.change("DELETE FROM leases WHERE namespace = ? AND ended_us IS NULL",
                       in.take<std::string_view>());
      return;
    case Kind::LeaseEnded:
      database_.change("UPDATE leases SET ended_us = ? WHERE namespace = ? AND ended_us IS NULL",
                       time, in.take<std::string_view>());
      return;
    case Kind::Holds:
      database_.change("DELETE FROM holds");
      database_.change("INSERT INTO holds VALUES (?, ?)", last_seq_, Blob{as_blob(body)});
      return;
    case Kind::Leases:
      // One at a time: a list of them all would set the daemon's peak memory.
      end_leases_not_in(std::views::iota(std::size_t{0}, in.take<std::size_t>()) |
                            std::views::transform([&](std::size_t) { return in.take<Lease>(); }),
                        time);
      break;
    case Kind::Checkpoint:
      if (const bool continues = Decoder(body).nested().take<bool>(); continues) break;
      if (const auto point = in.take<Checkpoint>(); point.leases)
        end_leases_not_in(*point.leases, time);
      break;
    default:
      break;
  }
  add_event(kind, time, body);
}

void Store::add_event(Kind kind, Time time, std::string_view body) {
  const std::string_view name = kEventNames.at(static_cast<std::size_t>(kind));
  if (std::ssize(body) < kMebibyte) {
    database_.change("INSERT INTO events VALUES (?, ?, ?, ?)", ++last_seq_, time, name,
                     Blob{as_blob(body)});
    return;
  }
  // Two more copies of a large cluster's leases would set the daemon's peak memory.
  database_.change("INSERT INTO events VALUES (?, ?, ?, zeroblob(?))", ++last_seq_, time, name,
                   std::ssize(body) + 1);
  database_.fill_blob("events", "body", last_seq_, {{&kFormatMark, 1}, body});
}

// They ended while nobody was writing the journal.
void Store::end_leases_not_in(auto&& leases, Time time) {
  std::set<std::string, std::less<>> gone;
  for (Query open = database_.query("SELECT namespace FROM leases WHERE ended_us IS NULL");
       open.step();) {
    gone.emplace(open.bytes(0));
  }
  for (const Lease& lease : leases) gone.erase(lease.namespace_name);
  for (const std::string& name : gone) {
    database_.change("UPDATE leases SET ended_us = ? WHERE namespace = ?", time, name);
  }
}

bool Store::tidy(Time now) {
  const auto any = [&](const char* sql) {
    return database_.number(sql, now - limits_.retention) != 0;
  };
  if (any("SELECT time_us < ? FROM checks ORDER BY seq LIMIT 1")) {
    database_.change("DELETE FROM checks WHERE time_us < ?", now - limits_.retention);
  }
  // By its last row, since the next segment starts much later if the daemon was down.
  constexpr const char* kOldestSegmentIsPast =
      "SELECT coalesce((SELECT time_us FROM events WHERE seq = first_seq - 1),"
      "                (SELECT time_us FROM orders WHERE seq = first_seq - 1), time_us) < ? "
      "FROM segments ORDER BY first_seq LIMIT 1 OFFSET 1";
  if (!has_garbage_ &&
      (database_.used_bytes() > cap_bytes_ / 10 * 9 || any(kOldestSegmentIsPast))) {
    drop_oldest_segment(false);
  }
  if (!has_garbage_) return false;
  delete_some();
  return true;
}

// Readers start at the first segment, so its rows can then go a few at a time.
bool Store::drop_oldest_segment(bool even_the_last) {
  if (database_.number("SELECT count(*) FROM segments") < (even_the_last ? 1 : 2)) return false;
  database_.change("DELETE FROM segments WHERE first_seq = (SELECT min(first_seq) FROM segments)");
  return has_garbage_ = true;
}

void Store::delete_some() {
  const std::int64_t keep_from =
      database_.number("SELECT coalesce(min(first_seq), ?) FROM segments", last_seq_ + 1);
  const std::int64_t oldest = database_.number(
      "SELECT min(coalesce((SELECT min(seq) FROM orders), ?1),"
      "           coalesce((SELECT min(seq) FROM events), ?1))",
      keep_from);
  const std::int64_t up_to = std::min(keep_from, oldest + 5000);
  if (oldest < up_to) {
    database_.transaction("BEGIN IMMEDIATE", [&] {
      database_.change("DELETE FROM orders WHERE seq < ?", up_to);
      database_.change("DELETE FROM events WHERE seq < ?", up_to);
      database_.change("DELETE FROM leases WHERE order_seq < ?", up_to);
    });
  }
  has_garbage_ = up_to < keep_from;
  shrink();
}

// Freed pages are used again, so the file shrinks only when the cap has been lowered.
void Store::shrink() {
  if (database_.file_bytes() > cap_bytes_) database_.execute("PRAGMA incremental_vacuum");
}

}  // namespace bidgate::journal
