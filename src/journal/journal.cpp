#include "bidgate/journal/journal.h"

#include <algorithm>
#include <type_traits>
#include <utility>

#include "answer_row.h"
#include "bidgate/model/input_error.h"
#include "event_reader.h"
#include "reading.h"

namespace bidgate::journal {
namespace {

// A long read would keep the writer from emptying its log, so rows are read a page at a time.
constexpr std::int64_t kPageRows = 500;
constexpr std::int64_t kPageBytes = kMebibyte;

// Every paged query takes the rows after ?1 and up to ?2, and starts with seq and time_us.
constexpr const char* kOrders =
    "SELECT seq, time_us, owner, bid, reasons, hold, detail, namespace, started_us, ended_us "
    "FROM orders LEFT JOIN leases ON order_seq = seq WHERE seq > ? AND seq <= ? ORDER BY seq";
// Holds that have not changed are not saved again, so a million declines may follow them.
constexpr const char* kOrdersWithHolds =
    "SELECT seq, time_us, owner, bid, reasons, hold, detail, namespace, started_us, ended_us "
    "FROM orders LEFT JOIN leases ON order_seq = seq "
    "WHERE seq > ? AND seq <= ? AND hold > 0 ORDER BY seq";
constexpr const char* kChecks =
    "SELECT seq, time_us, owner, bid, reasons, hold, detail, NULL "
    "FROM checks WHERE seq > ? AND seq <= ? ORDER BY seq";
constexpr const char* kUse =
    "SELECT seq, time_us, body FROM events WHERE kind = 'use' AND seq > ? AND seq <= ? "
    "ORDER BY seq";
constexpr const char* kEvents =
    "SELECT seq, time_us, kind, body FROM events WHERE seq > ? AND seq <= ? ORDER BY seq";
constexpr int kDetailColumn = 6;

constexpr std::size_t kMostHoldsFromOrders = 10'000;

struct EventRow {
  std::string kind;
  std::string body;
};

struct MergedRow {
  Time time;
  std::variant<Answered, EventRow> content;
};

}  // namespace

struct Journal::State {
  explicit State(const std::string& path) : database(open_for_reading(path)) {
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

  std::int64_t seq_before(Time since) { return seq_before_segment(database, since, last_seq); }

  // What a daemon learnt after this was opened is left out, so that every pass sees the same.
  Answered read_order(const Query& row) const {
    Answered answer = read_answer(row);
    if (answer.lease && answer.lease->ended > end) answer.lease->ended.reset();
    if (answer.lease && answer.lease->started > end) answer.lease.reset();
    return answer;
  }

  // Orders and events, merged. Moves `after` on, and says whether it had to skip dropped rows.
  bool read_page(std::int64_t& after, std::vector<MergedRow>& page) {
    bool skipped = false;
    database.transaction("BEGIN", [&] {
      const std::int64_t kept_from = seq_before(Time::min());
      skipped = after < kept_from;
      after = std::max(after, kept_from);
      Query orders = database.query(kOrders, after, last_seq);
      Query events = database.query(kEvents, after, last_seq);
      bool has_order = orders.step();
      bool has_event = events.step();
      for (std::int64_t bytes = 0; std::ssize(page) < kPageRows && bytes < kPageBytes;) {
        if (has_order && (!has_event || orders.integer(0) < events.integer(0))) {
          after = orders.integer(0);
          bytes += std::ssize(orders.bytes(kDetailColumn));
          page.push_back({orders.time(1), read_order(orders)});
          has_order = orders.step();
        } else if (has_event) {
          after = events.integer(0);
          bytes += std::ssize(events.bytes(3));
          page.push_back({events.time(1),
                          EventRow{std::string(events.bytes(2)), std::string(events.bytes(3))}});
          has_event = events.step();
        } else {
          after = last_seq;
          break;
        }
      }
    });
    return skipped;
  }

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

  Database database;
  Time start;
  Time end;
  std::int64_t last_seq = 0;
  std::int64_t last_check = 0;
};

Journal::Journal(const std::string& path)
    : path_(path), state_(naming(path, [&] { return std::make_unique<State>(path); })) {}

Journal::~Journal() = default;

Time Journal::start() const {
  return state_->start;
}

Time Journal::end() const {
  return state_->end;
}

std::int64_t Journal::orders_lost(Time since) const {
  return naming(path(), [&] { return orders_lost_since(state_->database, since); });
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

cluster::SavedState Journal::saved_state() const {
  return naming(path(), [&] {
    cluster::SavedState memory;
    std::int64_t after = 0;
    if (Query saved = state_->database.query("SELECT after_seq, body FROM holds"); saved.step()) {
      after = saved.integer(0);
      memory = Decoder::of_blob(saved.bytes(1)).record<cluster::SavedState>();
    }
    // Many holds are saved less often than orders are, so the newest come from their bids.
    const auto add_hold = [&](Time time, const Answered& answer) {
      if (answer.hold <= memory.last_hold) return;
      memory.last_hold = answer.hold;
      if (answer.lease && answer.lease->ended) return;
      cluster::SavedHold hold{answer.hold, time, answer.order};
      for (const Placed& part : answer.placement)
        hold.spots.push_back({part.service, part.node, part.replicas});
      if (!answer.cards.empty()) {
        require_valid({.holds = {hold}});
        cluster::pin_cards(hold, answer.cards);
      }
      if (answer.lease) hold.lease = answer.lease->namespace_name;
      memory.holds.push_back(std::move(hold));
      if (memory.holds.size() == 2 * kMostHoldsFromOrders) {
        memory.holds.erase(memory.holds.begin(), memory.holds.begin() + kMostHoldsFromOrders);
      }
    };
    const auto read = [](const Query& row) { return read_answer(row); };
    state_->scan(kOrdersWithHolds, kDetailColumn, after, state_->last_seq, Time::min(), read,
                 add_hold, {});
    require_valid(memory);
    return memory;
  });
}

void Journal::records(Time since, const std::function<void(Time, Record&)>& visit,
                      const Progress& progress) const {
  naming(path(), [&] {
    const std::int64_t first = state_->seq_before(since);
    EventReader events;
    bool broken = true;
    for (std::int64_t after = first; after < state_->last_seq;) {
      std::vector<MergedRow> page;
      if (state_->read_page(after, page)) {
        events = {};
        broken = true;
      }
      for (MergedRow& row : page) {
        std::optional<Record> record;
        if (const auto* event = std::get_if<EventRow>(&row.content)) {
          record = events.read(event->kind, event->body);
        } else {
          record = std::move(std::get<Answered>(row.content));
        }
        if (!record) continue;
        if (std::exchange(broken, false)) {
          auto* const point = std::get_if<Checkpoint>(&*record);
          if (point == nullptr) throw Trouble::damaged("a segment has no checkpoint");
          point->continues = false;
        }
        visit(row.time, *record);
      }
      if (progress)
        progress(static_cast<double>(after - first) /
                 static_cast<double>(state_->last_seq - first));
    }
  });
}

void Journal::orders(Time since, const VisitAnswer& visit, const Progress& progress) const {
  naming(path(), [&] {
    state_->scan(
        kOrders, kDetailColumn, state_->seq_before(since), state_->last_seq, since,
        [&](const Query& row) { return state_->read_order(row); }, visit, progress);
  });
}

std::int64_t Journal::declined_checks(Time since, const VisitAnswer& visit) const {
  std::int64_t of_unknown_origin = 0;
  const auto read = [&](const Query& row) -> std::optional<Answered> {
    Extras extras;
    Answered answer = read_answer(row, extras);
    // Only the admin's listener takes an owner.
    if (!answer.order.owner.empty()) return std::nullopt;
    if (!extras.public_check) ++of_unknown_origin;
    return answer;
  };
  const auto visit_any = [&](Time time, const std::optional<Answered>& answer) {
    if (answer) visit(time, *answer);
  };
  naming(path(), [&] {
    state_->scan(kChecks, kDetailColumn, 0, state_->last_check, since, read, visit_any, {});
  });
  return of_unknown_origin;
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
