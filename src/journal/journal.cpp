#include "bidgate/journal/journal.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "journal_state.h"

namespace bidgate::journal {
namespace {

constexpr const char* kChecks =
    "SELECT seq, time_us, owner, bid, reasons, hold, detail, NULL "
    "FROM checks WHERE seq > ? AND seq <= ? ORDER BY seq";
constexpr const char* kUse =
    "SELECT seq, time_us, body FROM events WHERE kind = 'use' AND seq > ? AND seq <= ? "
    "ORDER BY seq";

Database open_for_reading(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) throw InputError("cannot read the journal " + path + ": " + error.message());
  if (size == 0) throw InputError(path + " is an empty journal: nothing has been recorded yet");
  // SQLite would take "file:" or ":memory:" for more than a name.
  Database database(std::filesystem::absolute(path), Database::Access::Read);
  database.require_journal();
  return database;
}

}  // namespace

Journal::State::State(std::string file) : path(std::move(file)), database(open_for_reading(path)) {
  database.transaction("BEGIN", [&] {
    start = Time(Duration(database.number("SELECT time_us FROM segments ORDER BY first_seq")));
    for (Query last = database.query(
             "SELECT * FROM (SELECT seq, time_us FROM orders ORDER BY seq DESC LIMIT 1) "
             "UNION ALL "
             "SELECT * FROM (SELECT seq, time_us FROM events ORDER BY seq DESC LIMIT 1)");
         last.step();) {
      last_seq = std::max(last_seq, last.integer(0));
      end = std::max({start, end, last.time(1)});
    }
    last_check = database.number("SELECT max(seq) FROM checks");
  });
}

std::int64_t Journal::State::seq_before(Time since) {
  return database.number(
      "SELECT coalesce("
      "  (SELECT max(first_seq) FROM segments WHERE time_us <= ?1 AND first_seq <= ?2),"
      "  (SELECT min(first_seq) FROM segments), ?2 + 1) - 1",
      since, last_seq);
}

Answered Journal::State::read_order(const Query& row) const {
  Answered answer = read_answer(row);
  if (answer.lease && answer.lease->ended > end) answer.lease->ended.reset();
  if (answer.lease && answer.lease->started > end) answer.lease.reset();
  return answer;
}

Journal::Journal(const std::string& path)
    : state_(naming(path, [&] { return std::make_unique<State>(path); })) {}

Journal::~Journal() = default;

const std::string& Journal::path() const {
  return state_->path;
}

Time Journal::start() const {
  return state_->start;
}

Time Journal::end() const {
  return state_->end;
}

std::int64_t Journal::orders_lost(Time since) const {
  return naming(path(), [&] {
    return state_->database.number("SELECT sum(orders_lost) FROM segments WHERE time_us >= ?",
                                   since);
  });
}

std::string Journal::rules() const {
  return naming(path(), [&] {
    Query last = state_->database.query(
        "SELECT kind, body FROM events WHERE kind IN ('rules', 'checkpoint') AND seq <= ? "
        "ORDER BY seq DESC",
        state_->last_seq);
    if (!last.step())
      throw InputError(path() + " is an empty journal: nothing has been recorded yet");
    Decoder in = Decoder::of_blob(last.bytes(1));
    return last.bytes(0) == "rules" ? in.record<Configured>().rules : in.record<Checkpoint>().rules;
  });
}

void Journal::orders(Time since, const VisitAnswer& visit, const Progress& progress) const {
  naming(path(), [&] {
    state_->scan(
        kOrders, kDetailColumn, state_->seq_before(since), state_->last_seq, since,
        [&](const Query& row) { return state_->read_order(row); }, visit, progress);
  });
}

void Journal::declined_checks(Time since, const VisitAnswer& visit) const {
  naming(path(), [&] {
    state_->scan(kChecks, kDetailColumn, 0, state_->last_check, since, read_answer, visit, {});
  });
}

void Journal::use(Time since,
                  const std::function<void(Time, const std::vector<SizeUse>&)>& visit) const {
  const auto read = [](const Query& row) {
    return Decoder::of_blob(row.bytes(2)).record<std::vector<SizeUse>>();
  };
  naming(path(), [&] {
    state_->scan(kUse, 2, state_->seq_before(since), state_->last_seq, since, read, visit, {});
  });
}

}  // namespace bidgate::journal
